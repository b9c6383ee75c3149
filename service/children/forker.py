"""The server's hold on the process that forks its children.

The standard library's fork server would not do: it lets busy children outlive a killed server, and its
socket is a file, which stays behind and whose name must be short.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import sendfds
from typing import Any

from genesift.schemas.settings import Settings

# Its first answer waits for its imports and, after an installation, for a kernel to be compiled.
_ANSWER_SECONDS = 300


class ForkerGone(ConnectionError):
    """The forker has ended, or the socket to it has failed."""


class Forker:
    """Starts at once, and imports in the background. Methods raise `ForkerGone` if it is gone."""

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
        """Start a child, and give its process id and the connection to it.

        Any other `OSError` than `ForkerGone` means a lack of descriptors, memory or processes.
        """
        ours, theirs = Pipe()
        with theirs, self._exchange():
            self._control.send(("fork", settings))
            self._send_descriptor(theirs.fileno())
            answer = self._answer()
        if isinstance(answer, OSError):
            ours.close()
            raise answer
        return answer, ours

    def end(self, pid: int) -> int:
        """Kill a child unless it has ended, and give its exit code, which is negative for a signal."""
        with self._exchange():
            self._control.send(("end", pid))
            return int(self._answer())

    def close(self) -> None:
        """Kill the forker and all its children."""
        if self._is_closed:
            return
        self._is_closed = True
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter if all have ended.
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        """The block may use only the control socket, so that any failure in it is the socket's."""
        with self._lock:
            try:
                yield
            except (EOFError, OSError) as error:
                raise ForkerGone from error

    def _send_descriptor(self, descriptor: int) -> None:
        """The library's `send_handle` opens a copy of the socket, which could fail in mid-exchange."""
        borrowed = socket.socket(fileno=self._control.fileno())
        try:
            sendfds(borrowed, [descriptor])
        finally:
            borrowed.detach()

    def _answer(self) -> Any:
        if not self._control.poll(_ANSWER_SECONDS):
            self.close()  # A late answer would be taken for that of the next question.
            raise TimeoutError("The forker does not answer.")
        return self._control.recv()
