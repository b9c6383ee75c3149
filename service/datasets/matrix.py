"""A data set as CSV."""

from genesift.formats.labels import categories
from genesift.report.exports import reduced
from genesift.service.children.workspace import Workspace


def write_matrix(workspace: Workspace, dataset_id: str) -> None:
    """Reply with a row for each sample: its id, its class and its values."""
    info = workspace.project.dataset(dataset_id)
    workspace.project.record("download", info.id)
    dataset = workspace.files.dataset(info.id, info.scale)
    samples, features = dataset.samples, dataset.features.ids
    labels = (
        categories(samples.columns[samples.label_column])
        if samples.label_column
        else [None] * len(samples.ids)
    )
    classes = {sample: label or "" for sample, label in zip(samples.ids, labels, strict=True)}
    workspace.reply_with_csv(reduced(classes, features, dataset.cells(samples.ids, features)))
