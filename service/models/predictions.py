"""A model's calls on new samples. Each answer is stored."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from genesift.schemas.pages import Page, PredictionFilter
from genesift.schemas.predictions import PredictionInfo, Predictions
from genesift.service.bodies import require_json, spooled_body
from genesift.service.children.lanes import Turn
from genesift.service.context import CallersProject, RunningService
from genesift.service.downloads import attachment, giving, streamed, written_by_child
from genesift.service.idempotency import IdempotencyKey
from genesift.service.models import calling
from genesift.service.problems import documented

router = APIRouter(tags=["predictions"])

_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/PredictionRequest"}}},
}


@router.post(
    "/models/{model_id}/predictions",
    response_model=Predictions,
    responses=documented(400, 404, 413),
    openapi_extra={"requestBody": _BODY},
)
async def predict(
    model_id: str,
    request: Request,
    project: CallersProject,
    service: RunningService,
    key: IdempotencyKey = None,
) -> Response:
    """Call a stored data set's samples, or samples sent inline. Genes are matched by name."""

    def handle(turn: Turn) -> Response:
        turn.call(project, calling.predict, model_id, key)
        return streamed(turn.reply)

    async with spooled_body(request) as body:
        require_json(request)
        return await service.lanes.predictions.in_turn(request, handle, {"body": body})


@router.get("/models/{model_id}/predictions", responses=documented(404))
def list_predictions(
    model_id: str, project: CallersProject, paging: Annotated[PredictionFilter, Query()]
) -> Page[PredictionInfo]:
    """Newest first, without the calls."""
    return project.predictions(paging, model_id)


@router.get("/predictions/{prediction_id}", response_model=Predictions, responses=documented(404))
async def get_predictions(prediction_id: str, request: Request, service: RunningService) -> Response:
    """The answer as it was first given."""
    return await written_by_child(service.lanes.lookups, request, calling.write_predictions, prediction_id)


@router.get("/predictions/{prediction_id}/table.csv", **giving("csv", 404))
async def download_predictions(prediction_id: str, request: Request, service: RunningService) -> Response:
    """A row for each sample, with its call and its probabilities."""
    response = await written_by_child(service.lanes.reports, request, calling.write_table, prediction_id)
    return attachment(response, f"{prediction_id}.csv")


@router.get("/predictions/{prediction_id}/table.xlsx", **giving("xlsx", 404))
async def download_predictions_workbook(
    prediction_id: str, request: Request, service: RunningService
) -> Response:
    """That table as a worksheet."""
    response = await written_by_child(service.lanes.reports, request, calling.write_workbook, prediction_id)
    return attachment(response, f"{prediction_id}.xlsx")
