"""Files to remove, noted in SQL so that neither a crash nor a refusal leaves one behind."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, delete, func, insert, select, update

from genesift.store.database import Database
from genesift.store.faults import DATABASE_DOWN, describe
from genesift.store.files import FileStore
from genesift.store.tables import new_id, trash

log = logging.getLogger(__name__)

# A worker may write for a moment after its job has ended, so its folders are removed twice.
_STRAGGLER_SECONDS = 60
# After this, a round of removals begins no further one. The rest stay due.
_ROUND_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 300
_AT_ONCE = 500


def discard(
    connection: Connection, paths: Iterable[str], delays: Iterable[float] = (0, _STRAGGLER_SECONDS)
) -> None:
    """Note that each path is to be removed after each of the delays, in seconds."""
    if rows := [
        {"id": new_id("trash"), "path": path, "due_at": time.time() + delay}
        for path in paths
        for delay in delays
    ]:
        connection.execute(insert(trash), rows)


@contextmanager
def tentatively(database: Database, files: FileStore, path: str, seconds: float) -> Iterator[None]:
    """For writing an object's files and then its row. A crash leaves them for this many seconds."""
    with database.writing() as connection:
        discard(connection, [path], [seconds])
    try:
        yield
    except DATABASE_DOWN:  # The row may have been written all the same.
        raise
    except Exception:
        with suppress(OSError):  # The path is still noted, and the first error is the one to report.
            files.delete(path)
        raise


def keep(connection: Connection, path: str) -> None:
    """Take a path out of the trash, in the transaction that adds its object."""
    connection.execute(delete(trash).filter_by(path=path))


def empty(database: Database, files: FileStore) -> None:
    """Remove what is due, the longest overdue first."""
    due = select(trash.c.path).where(trash.c.due_at <= time.time()).order_by(trash.c.due_at)
    with database.reading() as connection:
        paths = connection.scalars(due.limit(_AT_ONCE)).all()
    remove(database, files, list(dict.fromkeys(paths)))


def remove(database: Database, files: FileStore, paths: Sequence[str]) -> bool:
    """Remove paths that are in the trash, and say whether all are gone.

    One that cannot be removed holds up no other. It is tried again later, ever less often.
    """
    started = time.time()
    deadline = time.monotonic() + _ROUND_SECONDS
    removed = []
    for path in paths:
        if time.monotonic() > deadline:
            break
        try:
            files.delete(path)
        except Exception as error:
            log.warning("Cannot remove %s, and will keep trying. %s", path, describe(error) or type(error))
            _postpone(database, path)
        else:
            removed.append(path)
    # The row for a straggler's files, which is not due and has never failed, stays.
    is_settled = (trash.c.due_at <= started) | (trash.c.failures > 0)
    for first in range(0, len(removed), _AT_ONCE):
        is_removed = trash.c.path.in_(removed[first : first + _AT_ONCE])
        with database.writing() as connection:
            connection.execute(delete(trash).where(is_removed, is_settled))
    return len(removed) == len(paths)


def count_stuck(connection: Connection) -> int:
    """Count the files and folders whose removal has failed so far."""
    query = select(func.count(trash.c.path.distinct())).where(trash.c.failures > 0)
    return connection.execute(query).scalar_one()


def _postpone(database: Database, path: str) -> None:
    due = select(trash.c.id, trash.c.failures).where(trash.c.path == path, trash.c.due_at <= time.time())
    with database.writing() as connection:
        for row in connection.execute(due).all():
            pause = min(2**row.failures, _LONGEST_PAUSE_SECONDS)
            retry = {"failures": row.failures + 1, "due_at": time.time() + pause}
            connection.execute(update(trash).filter_by(id=row.id).values(retry))
