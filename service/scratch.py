"""Temporary folders that are removed even if their process is killed.

A folder holds a lock file for as long as it is in use. The system releases the lock when the process ends,
however it ends, so a folder whose lock can be taken is abandoned.
"""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "genesift-"
_LOCK = "in-use.lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give a private folder in `TMPDIR`, and remove it after the block."""
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        # The lock gets its name only once it is held, so that no sweep can take it first.
        unnamed = folder / "new.lock"
        with unnamed.open("wb") as lock:
            with suppress(OSError):  # A file system without locks is never swept.
                fcntl.flock(lock, fcntl.LOCK_EX)
                unnamed.rename(folder / _LOCK)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep() -> None:
    """Remove the scratch folders of processes that were killed, and leave those of living ones."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # An error means that the folder is in use, is another user's, or is no scratch folder.
        with suppress(OSError), (folder / _LOCK).open("r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder, ignore_errors=True)
