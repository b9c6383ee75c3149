"""What the server does now and then, each on a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from genesift.store.faults import describe

log = logging.getLogger(__name__)

# A chore's work is noted in SQL, so one that hangs can be left behind when the server stops.
_PARTING_SECONDS = 2


@contextmanager
def repeating(name: str, seconds: float, chore: Callable[[], object]) -> Iterator[None]:
    """Run a chore again and again while the block lasts, with this pause. A failure does not end it."""
    ended = threading.Event()

    def run() -> None:
        is_failing = False
        while not ended.is_set():
            try:
                chore()
                is_failing = False
            except Exception as error:
                if not is_failing:
                    log.warning(
                        "Cannot %s, and will keep trying: %s", name, describe(error) or type(error).__name__
                    )
                is_failing = True
            ended.wait(seconds)

    (thread := threading.Thread(target=run, name=name, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join(_PARTING_SECONDS)
