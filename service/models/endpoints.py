"""Models, from jobs or uploaded."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import IO, Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.datastructures import UploadFile

from genesift.schemas.models import ModelEntry, ModelInfo
from genesift.schemas.pages import OfJob, Page
from genesift.schemas.problems import InvalidInput
from genesift.service import scratch
from genesift.service.bodies import MOST_FORM_FIELDS, MOST_FORM_FILES, spooled_body
from genesift.service.children.lanes import Turn
from genesift.service.context import AdminsProject, CallersProject, RunningService, locate
from genesift.service.downloads import attachment, giving, streamed, written_by_child
from genesift.service.idempotency import IdempotencyKey
from genesift.service.models import files
from genesift.service.problems import documented

router = APIRouter(prefix="/models", tags=["models"])

_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
        },
        "application/zip": {"schema": _FILE},
    },
}


@router.post(
    "",
    status_code=201,
    response_model=ModelInfo,
    responses=documented(400, 413),
    openapi_extra={"requestBody": _UPLOAD},
)
async def upload_model(
    request: Request, project: CallersProject, service: RunningService, key: IdempotencyKey = None
) -> Response:
    """Store a model's file from this server or another, sent as the part `file` or as the whole body."""

    def handle(turn: Turn) -> Response:
        model_id = turn.call(project, files.store_model, key)
        response = streamed(turn.reply, 201)
        locate(response, request, f"/v1/models/{model_id}")
        return response

    async with _received(request) as file:
        return await service.lanes.uploads.in_turn(request, handle, {"file": file})


@asynccontextmanager
async def _received(request: Request) -> AsyncIterator[IO[bytes]]:
    if not request.headers.get("content-type", "").startswith("multipart/"):
        async with spooled_body(request) as body:
            yield body
        return
    with scratch.naming_faults():
        form = await request.form(max_files=MOST_FORM_FILES, max_fields=MOST_FORM_FIELDS)
    try:
        if not isinstance(part := form.get("file"), UploadFile):
            raise InvalidInput("file", "Send the model as a file; with curl, put @ before its name")
        yield part.file
    finally:
        await form.close()


@router.get("")
def list_models(project: CallersProject, paging: Annotated[OfJob, Query()]) -> Page[ModelEntry]:
    """Newest first."""
    return project.models(paging)


@router.get("/{model_id}", response_model=ModelInfo, responses=documented(404))
async def get_model(model_id: str, request: Request, service: RunningService) -> Response:
    """The genes that it needs, its classes and, if it is linear, its formula."""
    return await written_by_child(service.lanes.models, request, files.write_description, model_id)


@router.put("/{model_id}/pin", responses=documented(404))
def pin_model(model_id: str, project: CallersProject) -> ModelEntry:
    """A pinned model is never aged out, and is deleted with its job or data set only by force."""
    return project.pin_model(model_id, True)


@router.delete("/{model_id}/pin", responses=documented(404))
def unpin_model(model_id: str, project: AdminsProject) -> ModelEntry:
    """Needs an admin key."""
    return project.pin_model(model_id, False)


@router.get("/{model_id}/file", **giving("zip", 404))
async def download_model(model_id: str, request: Request, service: RunningService) -> Response:
    """JSON and arrays in a zip."""
    response = await written_by_child(service.lanes.models, request, files.write_file, model_id)
    return attachment(response, f"{model_id}.zip")


@router.get("/{model_id}/spreadsheet", **giving("csv", 404, 409))
async def download_spreadsheet(model_id: str, request: Request, service: RunningService) -> Response:
    """CSV whose formulas give a linear model's calls once the genes' values are filled in."""
    response = await written_by_child(service.lanes.exports, request, files.write_spreadsheet, model_id)
    return attachment(response, f"{model_id}.csv")
