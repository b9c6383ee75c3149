"""A file store in a folder, which may be a mount that comes and goes."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TypeVar

import numpy as np

from genesift.formats.dataset import Values
from genesift.store.faults import FileLost, StoreError, StoreUnavailable, is_disk_full

Found = TypeVar("Found")

PARTIAL_SUFFIX = ".partial"
# Only `create` makes this subfolder, and nothing removes it. An empty mount point therefore lacks it.
_LANDMARK = "datasets"
_ABSENT = f"The file store is not mounted, or has lost its folder {_LANDMARK!r}."
# What a failing disk, a lost network share or a busy system gives.
_TRANSIENT_IN_READING = {
    errno.EAGAIN,
    errno.EBUSY,
    errno.ECONNABORTED,
    errno.ECONNRESET,
    errno.EHOSTDOWN,
    errno.EHOSTUNREACH,
    errno.EIO,
    errno.EMFILE,
    errno.ENETUNREACH,
    errno.ENFILE,
    errno.ENODEV,
    errno.ENOTCONN,
    errno.ENXIO,
    errno.ESTALE,
    errno.ETIMEDOUT,
}
# A store can be made read-only by its mount or its permissions, and a folder can vanish under a writer.
_TRANSIENT_IN_WRITING = _TRANSIENT_IN_READING | {errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOENT}


class Folder:
    """The files under a folder. `files.Backend` says what each method promises."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def create(self) -> None:
        """Make the store, if it is not there yet."""
        (self._root / _LANDMARK).mkdir(parents=True, exist_ok=True)

    def has(self, path: str) -> bool:
        """Whether a file or folder can be seen now. It cannot while the store is away."""
        return os.access(self._root / path, os.F_OK)

    def matrix(self, path: str) -> Values:
        """Map the file, so that only the values that are used are read."""
        return self._look_up(lambda: np.asarray(np.load(self._root / path, mmap_mode="r")))

    @contextmanager
    def reading(self, path: str) -> Iterator[IO[bytes]]:
        file = self._look_up(lambda: (self._root / path).open("rb"))
        with self._naming_faults(_TRANSIENT_IN_READING), file:
            yield file

    def find(self, path: str) -> list[str]:
        with self._naming_faults(_TRANSIENT_IN_READING):
            self._require_present()
            found = [each for each in (self._root / path).rglob("*") if each.is_file()]
            self._require_present()
        return [each.relative_to(self._root).as_posix() for each in found]

    @contextmanager
    def writing(self, path: str) -> Iterator[IO[bytes]]:
        target = self._root / path
        with self._naming_faults(_TRANSIENT_IN_WRITING):
            self._require_present()
            self._make_parents(path)
            file = NamedTemporaryFile(dir=target.parent, suffix=PARTIAL_SUFFIX, delete=False)  # noqa: SIM115
            try:
                with file:
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                Path(file.name).replace(target)
            finally:
                Path(file.name).unlink(missing_ok=True)
            # A new name outlasts a power cut only once its folders are written too.
            for parent in Path(path).parents:
                _sync_folder(self._root / parent)
            self._require_present()

    def delete(self, path: str) -> None:
        target = self._root / path
        with self._naming_faults(_TRANSIENT_IN_WRITING):
            self._require_present()
            if target.is_dir():
                # The first pass removes all that it can. The second says what is wrong with the rest.
                shutil.rmtree(target, ignore_errors=True)
                if target.exists():
                    shutil.rmtree(target)
            elif target.exists():
                target.unlink(missing_ok=True)
            self._require_present()
        if path.endswith(".zip"):
            with suppress(OSError):  # A job's folder of models goes with its last model.
                target.parent.rmdir()

    def _make_parents(self, path: str) -> None:
        """Never make the root or the landmark, which would put a second store where the first is away."""
        for parent in reversed(Path(path).parents[:-1]):
            if parent != Path(_LANDMARK):
                (self._root / parent).mkdir(exist_ok=True)

    def _look_up(self, find: Callable[[], Found]) -> Found:
        with self._naming_faults(_TRANSIENT_IN_READING):
            try:
                return find()
            except FileNotFoundError:
                self._require_present()
                # The store may have come back only just now.
                return find()

    def _require_present(self) -> None:
        if not self.has(_LANDMARK):
            raise StoreUnavailable(_ABSENT)

    @contextmanager
    def _naming_faults(self, transient: set[int]) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if isinstance(error, StoreError) or is_disk_full(error):
                raise
            self._require_present()
            cause = error.strerror or type(error).__name__
            if error.errno in transient:
                raise StoreUnavailable(f"The file store cannot be used for now: {cause}.") from error
            if isinstance(error, FileNotFoundError):
                raise FileLost(errno.ENOENT, "The file store has no such file") from error
            raise StoreError(f"The file store cannot be used: {cause}.") from error


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
