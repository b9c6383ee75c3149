"""The server's hold on the process that forks its children.

The standard library's fork server would not do: it lets busy children outlive a killed server, and its
socket is a file, which stays behind and whose name must be short.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle

from genesift.schemas.settings import Settings

# Its first answer waits for its imports and, after an installation, for a kernel to be compiled.
_ANSWER_SECONDS = 300


class Forker:
    """Starts at once, and imports in the background. Methods raise `OSError` or `EOFError` if it is gone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_closed = False
        self._control, theirs = Pipe()
        with theirs:
            # In its own session, Ctrl-C reaches only the server, and one signal ends it with its children.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "genesift.service.children.main", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def fork(self, settings: Settings) -> tuple[int, Connection]:
        """Start a child, and give its process id and the connection to it."""
        ours, theirs = Pipe()
        with self._lock, theirs:
            self._control.send(("fork", settings))
            send_handle(self._control, theirs.fileno(), self._process.pid)
            return self._answer(), ours

    def end(self, pid: int) -> int:
        """Kill a child unless it has ended, and give its exit code, which is negative for a signal."""
        with self._lock:
            self._control.send(("end", pid))
            return self._answer()

    def close(self) -> None:
        """Kill the forker and all its children."""
        if self._is_closed:
            return
        self._is_closed = True
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter if all have ended.
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _answer(self) -> int:
        if not self._control.poll(_ANSWER_SECONDS):
            self.close()  # A late answer would be taken for that of the next question.
            raise TimeoutError("The forker does not answer.")
        return int(self._control.recv())
