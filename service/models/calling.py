"""Apply a model to new samples, and write stored predictions. It runs in a child process."""

import hashlib
import json
from datetime import UTC, datetime

from genesift.report import exports
from genesift.schemas.predictions import PredictionRequest, Predictions
from genesift.service.bodies import parsed
from genesift.service.children.workspace import Workspace
from genesift.service.idempotency import attempting, identifying_fields
from genesift.service.models.files import open_model
from genesift.service.problems import named
from genesift.store.tables import new_id
from genesift.workers.cohorts import check_scale, cohort_of_dataset, cohort_of_samples


def predict(workspace: Workspace, model_id: str, key: str | None) -> None:
    """Call the samples that the received `body` holds or names. Store the answer, and reply with it."""
    request = parsed(workspace.folder / "body", PredictionRequest)
    project = attempting(
        workspace.project, key, lambda: ["predictions", model_id, identifying_fields(request)]
    )

    def make() -> str:
        answer = _answer(workspace, model_id, request)
        return project.add_predictions(answer, answer.model_dump_json())

    workspace.reply_with(project.once(make, project.predictions_json))


def write_predictions(workspace: Workspace, prediction_id: str) -> None:
    """Reply with predictions as they are stored."""
    workspace.reply_with(_stored(workspace, prediction_id))


def write_table(workspace: Workspace, prediction_id: str) -> None:
    """Reply with the calls as CSV."""
    workspace.reply_with_csv(_calls(workspace, prediction_id))


def write_workbook(workspace: Workspace, prediction_id: str) -> None:
    """Reply with the calls as a workbook."""
    workspace.reply_with(exports.as_workbook({"predictions": _calls(workspace, prediction_id)}))


def _answer(workspace: Workspace, model_id: str, request: PredictionRequest) -> Predictions:
    model, model_hash = open_model(workspace, model_id)
    if request.samples:
        cohort = cohort_of_samples(model.facts, request.samples)
        as_json = json.dumps([sample.model_dump() for sample in request.samples], sort_keys=True)
        input_hash = hashlib.sha256(as_json.encode()).hexdigest()
    else:
        info = named("dataset_id", workspace.project.dataset, str(request.dataset_id))
        check_scale(model.facts.scale, info, "dataset_id")
        dataset = workspace.files.dataset(info.id, info.scale)
        cohort = cohort_of_dataset(model.facts, dataset, "dataset_id", request.label_column)
        input_hash = info.content_hash
    return Predictions(
        id=new_id("prediction"),
        model_id=model_id,
        dataset_id=request.dataset_id,
        external_id=request.external_id,
        model_hash=model_hash,
        input_hash=input_hash,
        created_at=datetime.now(UTC),
        **dict(model.call(cohort, request.align)),
    )


def _stored(workspace: Workspace, prediction_id: str) -> str:
    body = workspace.project.predictions_json(prediction_id)
    workspace.project.record("download", prediction_id)
    return body


def _calls(workspace: Workspace, prediction_id: str) -> exports.Rows:
    return exports.calls(Predictions.model_validate_json(_stored(workspace, prediction_id)))
