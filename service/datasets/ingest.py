"""Read an upload's files. It runs in a child process, whose folder holds them under their fields' names."""

import hashlib
from pathlib import Path

from genesift.formats.appending import read_appended
from genesift.formats.attaching import read_attached
from genesift.formats.reading import Files, read_dataset
from genesift.formats.request import Known
from genesift.schemas.datasets import DatasetInfo, Reading, UploadOptions
from genesift.service.children.workspace import Workspace
from genesift.service.idempotency import identifying_fields
from genesift.service.models.files import open_model
from genesift.service.problems import named
from genesift.workers.cohorts import reading_for

FILE_FIELDS = ("file", "labels", "features")


def identify(
    workspace: Workspace, options: UploadOptions, parent_id: str | None, model_id: str | None
) -> object:
    """Give all that tells this upload from another, for its idempotency key."""
    options, _ = _suited_to_model(workspace, options, model_id)
    digests = {}
    for field, path in _received(workspace).items():
        with path.open("rb") as file:
            digests[field] = hashlib.file_digest(file, "sha256").hexdigest()
    return ["dataset", parent_id, model_id, identifying_fields(options), digests]


def ingest(
    workspace: Workspace,
    dataset_id: str,
    options: UploadOptions,
    parent: DatasetInfo | None,
    model_id: str | None,
) -> Reading:
    """Read the files, store the data set, and say what was read. With no matrix, the parent's is used."""
    options, known = _suited_to_model(workspace, options, model_id)
    settings = workspace.settings
    received = _received(workspace)
    labels = received.get("labels")
    features = received.get("features")
    if parent is None:
        dataset, reading = read_dataset(Files(received["file"], labels, features), options, settings, known)
    else:
        earlier = workspace.files.dataset(parent.id, parent.scale)
        if "file" in received:
            files = Files(received["file"], labels, features)
            dataset, reading = read_appended(earlier, files, options, settings)
        else:
            label_column = options.label_column
            dataset, reading = read_attached(earlier, parent, labels, features, label_column, settings)
    workspace.files.save_dataset(dataset_id, dataset)
    return reading


def _received(workspace: Workspace) -> dict[str, Path]:
    paths = {field: workspace.folder / field for field in FILE_FIELDS}
    return {field: path for field, path in paths.items() if path.exists()}


def _suited_to_model(
    workspace: Workspace, options: UploadOptions, model_id: str | None
) -> tuple[UploadOptions, Known]:
    if not model_id:
        return options, Known()
    named("model_id", workspace.project.model, model_id)
    model, _ = open_model(workspace, model_id)
    return reading_for(model.facts, options)
