"""A file store in an object store, or in anything else but a folder that fsspec knows."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
from fsspec.spec import AbstractBufferedFile

from genesift.formats.dataset import Values
from genesift.store.faults import FileLost, StoreError, StoreUnavailable


class ObjectStore:
    """The objects under `root` in an fsspec file system. `files.Backend` says what each method promises."""

    def __init__(self, system: Any, root: str) -> None:
        self._system = system
        self._root = root

    def matrix(self, path: str) -> Values:
        with self.reading(path) as file:
            return np.asarray(np.load(file))

    @contextmanager
    def reading(self, path: str) -> Iterator[IO[bytes]]:
        with self._naming_faults(), self._open_to_read(f"{self._root}/{path}") as file:
            yield file

    def find(self, path: str) -> list[str]:
        with self._naming_faults():
            return [key.removeprefix(f"{self._root}/") for key in self._keys(path)]

    @contextmanager
    def writing(self, path: str) -> Iterator[IO[bytes]]:
        with self._naming_faults():
            stream = self._system.open(f"{self._root}/{path}", "wb")
            try:
                yield stream
                stream.close()
            except BaseException:
                with suppress(Exception):  # The first error is the one to report.
                    self._abandon(stream, path)
                raise

    def delete(self, path: str) -> None:
        with self._naming_faults():
            if keys := self._keys(path):
                with suppress(FileNotFoundError):
                    self._system.rm(keys)
                # A bulk deletion is silent about the keys that were refused. Alone, each gives its cause.
                for key in self._keys(path):
                    self._system.rm_file(key)
                if self._keys(path):
                    raise StoreError("The file store still holds a file that it was told to delete.")

    def _keys(self, path: str) -> list[str]:
        """Some stores list a folder that has been emptied as if it were an object."""
        found = self._system.find(f"{self._root}/{path}", detail=True)
        return [key for key, entry in found.items() if entry["type"] == "file" and not key.endswith("/")]

    def _abandon(self, stream: Any, path: str) -> None:
        if isinstance(stream, AbstractBufferedFile):
            # Closing it would publish what has been written so far, and Python closes it sooner or later.
            stream.closed = True
            stream.discard()
        else:
            stream.close()
            self.delete(path)

    def _open_to_read(self, key: str) -> Any:
        return self._system.open(key)

    def _as_store_error(self, error: Exception) -> OSError | None:
        """Give the error to raise in place of this one, or None to let this one through."""
        if isinstance(error, ConnectionError | TimeoutError):
            return StoreUnavailable("The file store is not answering.")
        if isinstance(error, FileNotFoundError):
            return FileLost(errno.ENOENT, "The file store has no such file")
        return None

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if named := self._as_store_error(error):
                raise named from error
            raise
