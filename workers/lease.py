"""The thread that renews a unit's lease, and is also its watchdog."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, Self, TypeVar

import psutil
from sqlalchemy.exc import SQLAlchemyError

from genesift.schemas.settings import Settings
from genesift.store.faults import describe, is_transient
from genesift.store.queue import Claim, LeaseLost, Queue

log = logging.getLogger(__name__)

_BEAT_SECONDS = 0.3
# Our own loops stop within milliseconds. A library call does not, and gets this long.
_GRACE_SECONDS = 1.0
_PAUSE_SECONDS = 0.5

Done = TypeVar("Done")


class Lease:
    """While its block lasts, keeps a claim alive and holds the unit to its time and memory limits."""

    def __init__(
        self,
        queue: Queue,
        claim: Claim,
        limits: Settings,
        record_failure: Callable[[str], None],
        is_stopping: Callable[[], bool],
    ) -> None:
        self._queue = queue
        self._claim = claim
        self._limits = limits
        self._record_failure = record_failure
        self._is_stopping = is_stopping
        self._progress = 0.0
        self._waiting: str | None = None
        self._lost = False
        self._deadline = time.monotonic() + limits.unit_seconds
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="lease", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def report(self, progress: float) -> None:
        """Note how much of the unit is done, from 0 to 1. Raises `LeaseLost` if it should stop."""
        if self._lost:
            raise LeaseLost
        self._progress = min(progress, 1.0)

    def patiently(self, work: Callable[[], Done]) -> Done:
        """Run a commit, and try it again after a transient fault for as long as the lease holds.

        Renewals are small, and may pass where the commit does not. They make the job show the fault.
        """
        while True:
            try:
                return work()
            except Exception as error:
                if not is_transient(error):
                    raise
                waiting = _why_unsaved(error)
                if waiting != self._waiting:
                    log.warning("Unit %s waits. %s", self._claim.id, waiting)
                self._waiting = waiting
            # The wait is not the unit's doing, and must not count against its time limit.
            self._deadline = time.monotonic() + self._limits.unit_seconds
            time.sleep(_PAUSE_SECONDS)
            self.report(self._progress)

    def _watch(self) -> None:
        process = psutil.Process()
        while not self._ended.wait(_BEAT_SECONDS):
            if time.monotonic() > self._deadline:
                self._abort(f"It ran past the time limit of {self._limits.unit_seconds:g} s for one unit.")
            memory = process.memory_info()  # A mapped matrix is shared, and can be dropped and read again.
            if memory.rss - getattr(memory, "shared", 0) > self._limits.unit_memory_bytes:
                self._abort(f"It passed the memory limit of {self._limits.unit_memory_bytes:,} bytes.")
            try:
                if self._is_stopping():
                    self._lost = True
                    self._queue.release(self._claim)
                else:
                    self._lost = not self._queue.renew(self._claim, self._progress, self._waiting)
            except LeaseLost:
                pass
            except SQLAlchemyError as error:
                log.warning("Could not renew the lease of unit %s: %s", self._claim.id, type(error).__name__)
            if self._lost and not self._ended.wait(_GRACE_SECONDS):
                os._exit(0)  # The pool starts a new worker.

    def _abort(self, cause: str) -> NoReturn:
        log.error("Stopping unit %s of %s. %s", self._claim.id, self._claim.job_id, cause)
        with suppress(LeaseLost, SQLAlchemyError):
            self._record_failure(cause)
        os._exit(1)


def _why_unsaved(error: Exception) -> str:
    """The driver's name for a fault tells a time limit from a lost connection, and holds no address."""
    kind = type(getattr(error, "orig", error)).__name__
    return f"Saving its work failed with {kind}, and is being tried again. {describe(error)}"
