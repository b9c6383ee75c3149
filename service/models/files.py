"""Open, store and describe models' files. It runs in a child process."""

import hashlib
from typing import Any

from genesift.algorithms.models.model import Model
from genesift.algorithms.models.spreadsheet import NoSpreadsheet
from genesift.schemas.models import ModelEntry, ModelInfo
from genesift.service.children.workspace import Workspace
from genesift.service.idempotency import attempting
from genesift.store import trash
from genesift.store.files import model_file
from genesift.store.scope import Conflict
from genesift.store.tables import new_id

_SAVING_SECONDS = 3600


def open_model(workspace: Workspace, model_id: str) -> tuple[Model, str]:
    """Give one of the project's models, and the SHA-256 of its file."""
    content = workspace.files.model(workspace.project.model(model_id).id)
    return Model.from_bytes(content), hashlib.sha256(content).hexdigest()


def store_model(workspace: Workspace, key: str | None) -> str:
    """Check and store the received `file`. Reply with the model's description, and give its id."""
    content = (workspace.folder / "file").read_bytes()
    model = Model.from_bytes(content, workspace.settings.max_model_bytes)
    content_hash = hashlib.sha256(content).hexdigest()
    described = _described(model, content_hash)  # Whatever can fail comes before anything is stored.
    project = attempting(workspace.project, key, lambda: ["model", content_hash])

    def make() -> ModelEntry:
        model_id = new_id("model")
        with trash.tentatively(project.database, workspace.files, model_file(model_id), _SAVING_SECONDS):
            workspace.files.save_model(model_id, content)
            return project.add_model(model_id)

    entry = project.once(make, project.model)
    workspace.reply_with(ModelInfo(**dict(entry), **described).model_dump_json())
    return entry.id


def write_description(workspace: Workspace, model_id: str) -> None:
    """Reply with a model's genes, classes and formula."""
    entry = workspace.project.model(model_id)
    described = _described(*open_model(workspace, model_id))
    workspace.reply_with(ModelInfo(**dict(entry), **described).model_dump_json())


def write_file(workspace: Workspace, model_id: str) -> None:
    """Reply with a model's file."""
    workspace.project.record("download", workspace.project.model(model_id).id)
    workspace.reply_with(workspace.files.model(model_id))


def write_spreadsheet(workspace: Workspace, model_id: str) -> None:
    """Reply with a linear model's formula as CSV."""
    model, _ = open_model(workspace, model_id)
    workspace.project.record("download", model_id)
    try:
        workspace.reply_with(model.spreadsheet())
    except NoSpreadsheet as cause:
        raise Conflict(str(cause)) from None


def _described(model: Model, content_hash: str) -> dict[str, Any]:
    return {**dict(model.facts), "content_hash": content_hash, "formula": model.formula()}
