"""Worker processes on the server's own machine, for when there is no broker."""

import logging
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from genesift.schemas.settings import PREFIX, Settings
from genesift.store.limits import STALL_SECONDS

log = logging.getLogger(__name__)

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_PARTING_SECONDS = 2


class LocalPool:
    """A `Pool` of child processes, which end with the server."""

    def __init__(self, settings: Settings, size: int) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
        self._environment = (
            inherited | _ONE_THREAD | settings.model_copy(update={"api_key": None}).as_environment()
        )
        self._processes = [self._start() for _ in range(size)]
        # By process id, since when each worker that is stopped now has been so.
        self._stopped_since: dict[int, float] = {}

    def wake(self) -> None:
        """Also replaces any worker that has ended."""
        for index, process in enumerate(self._processes):
            if process.poll() is not None:
                _reap(process)
                process = self._processes[index] = self._start()
            with suppress(BlockingIOError, BrokenPipeError):
                os.write(_input_of(process), b".")

    def end_frozen_workers(self) -> None:
        """Kill a worker that stays stopped. It may hold SQLite's write lock, which nothing else can free."""
        now = time.monotonic()
        stopped = [process for process in self._processes if _is_stopped(process)]
        self._stopped_since = {process.pid: self._stopped_since.get(process.pid, now) for process in stopped}
        for process in stopped:
            if now - self._stopped_since[process.pid] >= STALL_SECONDS:
                log.warning("Replacing a worker that has been stopped for %s s.", STALL_SECONDS)
                process.kill()

    def close(self) -> None:
        """Tell the workers to hand their units back and end, and kill those that do not."""
        for process in self._processes:
            assert process.stdin is not None
            process.stdin.close()
        for process in self._processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PARTING_SECONDS)
            _reap(process)

    def probe(self) -> None:
        """There is no broker to be away."""

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "genesift.workers.local_worker"]
        # In its own session, Ctrl-C reaches only the server, which then stops its workers.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True
        )
        os.set_blocking(_input_of(process), False)
        return process


def _is_stopped(process: subprocess.Popen[bytes]) -> bool:
    if process.poll() is not None:
        return False
    try:
        return psutil.Process(process.pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
    except psutil.NoSuchProcess:
        return False


def _input_of(process: subprocess.Popen[bytes]) -> int:
    assert process.stdin is not None
    return process.stdin.fileno()


def _reap(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    if process.stdin:
        process.stdin.close()
