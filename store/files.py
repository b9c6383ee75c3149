"""Matrices and models, in a folder or another store that fsspec knows. Paths hold only our own ids."""

import secrets
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Literal, Protocol

import numpy as np
from fsspec import url_to_fs
from fsspec.core import split_protocol, strip_protocol

from genesift.formats.dataset import Dataset, Features, Samples, Values
from genesift.schemas.datasets import Scale
from genesift.schemas.settings import Settings
from genesift.store import sqlite
from genesift.store.folder import PARTIAL_SUFFIX, Folder
from genesift.store.objects import ObjectStore

# What a job keeps of a model beside the model itself, and never serves as it is. A draft waits for the
# job's splits, on which it is calibrated. A state lets a later job update the reduct.
Part = Literal["drafts", "states", "components"]

_DATASET_FILES = ("values.npy", "samples.json", "features.json")
_ID_DIGITS = 24
# One name for each process, so that a store which refuses deletions is left with one file and no more.
_PROBE_FILE = f"probes/{secrets.token_hex(8)}"


def dataset_folder(dataset_id: str) -> str:
    """Give the path of a data set's files."""
    return f"datasets/{dataset_id}"


def job_folder(job_id: str) -> str:
    """Give the path of the parts that a job keeps."""
    return f"jobs/{job_id}"


def drafts_folder(job_id: str) -> str:
    """Give the path of a job's models that are not calibrated yet."""
    return f"{job_folder(job_id)}/drafts"


def models_folder(owner_id: str) -> str:
    """A job's models have ids that begin with its digits, so those of a job that failed can be found."""
    return f"models/{owner_id.partition('_')[2][:_ID_DIGITS]}"


def model_file(model_id: str) -> str:
    """Give the path of a model."""
    return f"{models_folder(model_id)}/{model_id}.zip"


class Backend(Protocol):
    """Where the bytes are kept.

    Every method raises `StoreUnavailable` for a fault that should pass, and `StoreError` for one that
    will not. `FileLost` means that the store is there and the file is not.
    """

    def matrix(self, path: str) -> Values:
        """Give the array in a `.npy` file."""

    def reading(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """Open a file to read."""

    def writing(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """Open a file that appears whole when the block ends, or not at all if the block raises."""

    def find(self, path: str) -> list[str]:
        """List the files under a folder, at any depth."""

    def delete(self, path: str) -> None:
        """Remove a file or a folder, if there is one. Raises unless all of it is gone."""


def folder_of(settings: Settings) -> Folder | None:
    """Give the store's folder, or None if the store is of another kind."""
    if settings.storage_url is None:
        return Folder(settings.data_dir.absolute() / "files")
    protocol, _ = split_protocol(settings.storage_url)
    return Folder(Path(strip_protocol(settings.storage_url))) if protocol in (None, "file", "local") else None


def _open_backend(settings: Settings) -> Backend:
    if folder := folder_of(settings):
        return folder
    url = str(settings.storage_url)
    if url.startswith(("s3://", "s3a://")):
        from genesift.store.s3 import S3Store  # Its libraries are an extra.

        return S3Store(url)
    # Other processes write too, so no listing is remembered.
    return ObjectStore(*url_to_fs(url, use_listings_cache=False))


def _has_no_database(settings: Settings) -> bool:
    """Whether the files are in a data folder of their own, which no server has used."""
    if settings.storage_url or settings.database_url:
        return False
    return settings.data_dir.is_dir() and not (settings.data_dir / sqlite.FILE_NAME).exists()


class FileStore:
    """The files of data sets, jobs and models. Its methods raise what those of a `Backend` do."""

    def __init__(self, settings: Settings) -> None:
        self._backend = _open_backend(settings)
        # Otherwise only the database knows whether an absent folder is new or unmounted.
        if _has_no_database(settings):
            self.create()

    def create(self) -> None:
        """Make a new store's folder. An object store needs none."""
        if isinstance(self._backend, Folder):
            self._backend.create()

    def save_dataset(self, dataset_id: str, dataset: Dataset) -> None:
        """Store a data set's matrix, samples and features."""
        folder = dataset_folder(dataset_id)
        with self.writing(f"{folder}/values.npy") as file:
            header = {
                "descr": dataset.values.dtype.str,
                "fortran_order": False,
                "shape": dataset.values.shape,
            }
            np.lib.format.write_array_header_1_0(file, header)
            # By rows, since NumPy's own writer is slow on a view and hides a full disk's error number.
            for row in dataset.values:
                file.write(np.ascontiguousarray(row).data)
        self.write(f"{folder}/samples.json", dataset.samples.model_dump_json().encode())
        self.write(f"{folder}/features.json", dataset.features.model_dump_json().encode())

    def samples(self, dataset_id: str) -> Samples:
        """Read what is known of a data set's samples, without its matrix."""
        return Samples.model_validate_json(self._read(f"{dataset_folder(dataset_id)}/samples.json"))

    def features(self, dataset_id: str) -> Features:
        """Read what is known of a data set's features, without its matrix."""
        return Features.model_validate_json(self._read(f"{dataset_folder(dataset_id)}/features.json"))

    def dataset(self, dataset_id: str, scale: Scale) -> Dataset:
        """A local matrix is mapped, so only the values that are used are read."""
        values = self._backend.matrix(f"{dataset_folder(dataset_id)}/values.npy")
        return Dataset(values, self.samples(dataset_id), self.features(dataset_id), scale)

    def save_model(self, model_id: str, content: bytes) -> None:
        """Store a model's zip file."""
        self.write(model_file(model_id), content)

    def model(self, model_id: str) -> bytes:
        """Read a model's zip file."""
        return self._read(model_file(model_id))

    def save_part(self, job_id: str, part: Part, model_id: str, content: bytes) -> None:
        """Store something that a job keeps of one of its models."""
        self.write(f"{job_folder(job_id)}/{part}/{model_id}", content)

    def part(self, job_id: str, part: Part, model_id: str) -> bytes:
        """Read what `save_part` stored."""
        return self._read(f"{job_folder(job_id)}/{part}/{model_id}")

    def kept_under(self, path: str) -> list[str]:
        """The lasting files of a data set's or job's folder, or a model's own."""
        if path.startswith("jobs/"):
            found = self._backend.find(path)
            return [name for name in found if "/drafts/" not in name and not name.endswith(PARTIAL_SUFFIX)]
        return [f"{path}/{name}" for name in _DATASET_FILES] if path.startswith("datasets/") else [path]

    def delete(self, path: str) -> None:
        """Remove a file or a folder, if there is one. Raises unless all of it is gone."""
        self._backend.delete(path)

    def probe(self) -> None:
        """Raise unless a file can be written and removed."""
        self.write(_PROBE_FILE, bytes(1 << 16))
        self.delete(_PROBE_FILE)

    def reading(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """Open a file to read."""
        return self._backend.reading(path)

    def write(self, path: str, content: bytes) -> None:
        """Store a file, whole or not at all."""
        with self.writing(path) as file:
            file.write(content)

    def writing(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """Open a file that appears whole when the block ends, or not at all if the block raises."""
        return self._backend.writing(path)

    def _read(self, path: str) -> bytes:
        with self.reading(path) as file:
            return file.read()
