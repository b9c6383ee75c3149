"""The server's thread that wakes workers for as long as a unit is ready."""

import logging
import threading
import time
from typing import Protocol, Self

from genesift.schemas.settings import Settings
from genesift.store.faults import describe
from genesift.store.queue import Queue
from genesift.workers.local_pool import LocalPool

log = logging.getLogger(__name__)

_BUSY_SECONDS = 0.05
_IDLE_SECONDS = 1.0
_PARTING_SECONDS = 2


class Pool(Protocol):
    """Workers of either kind."""

    def wake(self) -> None:
        """Tell the workers that a unit is ready."""

    def end_frozen_workers(self) -> None:
        """End the workers that have been stopped for too long, if the pool can see them."""

    def probe(self) -> None:
        """Raise unless the workers can be told."""

    def close(self) -> None:
        """Let go of the workers."""


def open_pool(settings: Settings, local_workers: int) -> Pool:
    """Connect to the broker if there is one, and else start this many local workers."""
    if settings.broker_url is None:
        return LocalPool(settings, local_workers)
    from genesift.workers.celery_pool import CeleryPool  # Celery is an extra.

    return CeleryPool(settings)


class Dispatcher:
    """While its block lasts, wakes workers for ready units and frees what frozen workers hold."""

    def __init__(self, queue: Queue, pool: Pool) -> None:
        self._queue = queue
        self.pool = pool
        self._last_served = time.monotonic()
        self._next_stall_check = 0.0
        self._nudged = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="dispatcher", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self.nudge()
        self._thread.join(_PARTING_SECONDS)
        self.pool.close()

    def nudge(self) -> None:
        """Look for work now. It cannot fail, so a broker that is down never fails a submission."""
        self._nudged.set()

    @property
    def unserved_seconds(self) -> float:
        """How long units have been ready with no worker holding any."""
        return time.monotonic() - self._last_served

    def _run(self) -> None:
        failing = False
        while not self._closing:
            self._nudged.clear()
            try:
                self._end_stalls()
                backlog = self._queue.backlog()
                if backlog.has_leased or not backlog.has_ready:
                    self._last_served = time.monotonic()
                if backlog.has_ready and not self._closing:
                    self.pool.wake()
                pause = _BUSY_SECONDS if backlog.has_open else _IDLE_SECONDS
                failing = False
            except Exception as error:
                if not failing:
                    cause = describe(error) or type(error).__name__
                    log.warning("Cannot wake the workers, and will keep trying: %s", cause)
                pause = _IDLE_SECONDS
                failing = True
            self._nudged.wait(pause)

    def _end_stalls(self) -> None:
        if time.monotonic() >= self._next_stall_check:
            self._next_stall_check = time.monotonic() + _IDLE_SECONDS
            # The pool comes first, since a frozen worker can keep even readers out of SQLite.
            self.pool.end_frozen_workers()
            self._queue.end_stalled_writers()
