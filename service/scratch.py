"""Temporary folders that are removed even if their process is killed.

A folder holds a lock file for as long as it is in use. The system releases the lock when the process ends,
however it ends, so a folder whose lock can be taken is abandoned.
"""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = "genesift-"
_LOCK = "in-use.lock"


class ScratchUnavailable(OSError):
    """`TMPDIR` cannot be used. The message holds no path, so any caller may see it."""


def unavailable(error: OSError) -> ScratchUnavailable:
    """Give the error to raise for one that came of using `TMPDIR`."""
    cause = error.strerror or type(error).__name__
    fault = ScratchUnavailable(f"The scratch folder (TMPDIR) cannot be used: {cause}.")
    fault.__cause__ = error  # It tells whether the disk is full.
    return fault


@contextmanager
def naming_faults() -> Iterator[None]:
    """Raise `ScratchUnavailable` for any `OSError` of a block that uses no files but those in `TMPDIR`."""
    try:
        yield
    except OSError as error:
        raise unavailable(error) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give a private folder in `TMPDIR`, and remove it after the block. Raises `ScratchUnavailable`."""
    with ExitStack() as stack:
        with naming_faults():
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            # The lock gets its name only once it is held, so that no sweep can take it first.
            unnamed = folder / "new.lock"
            lock = stack.enter_context(unnamed.open("wb"))
        with suppress(OSError):  # A file system without locks is never swept.
            fcntl.flock(lock, fcntl.LOCK_EX)
            unnamed.rename(folder / _LOCK)
        yield folder


@contextmanager
def blaming(folder: Path) -> Iterator[None]:
    """Raise `ScratchUnavailable` if a block that also does other work fails because of a scratch folder."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and Path(str(error.filename)).is_relative_to(folder):
            raise unavailable(error) from error
        # A reader whose files have vanished can raise anything, and may even blame the upload.
        with naming_faults():
            folder.stat()
        raise


def probe() -> None:
    """Raise `ScratchUnavailable` unless a file can be written in a scratch folder."""
    with scratch_folder() as folder, naming_faults():
        (folder / "probe").write_bytes(bytes(1 << 16))


def sweep() -> None:
    """Remove the scratch folders of processes that were killed, and leave those of living ones."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # An error means that the folder is in use, is another user's, or is no scratch folder.
        with suppress(OSError), (folder / _LOCK).open("r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder, ignore_errors=True)
