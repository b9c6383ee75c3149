"""Upload, list and download data sets."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from pydantic import Field

from genesift.schemas.datasets import DatasetInfo, Naming, UploadOptions
from genesift.schemas.pages import DatasetFilter, Page
from genesift.schemas.problems import InvalidInput
from genesift.schemas.spec import Name
from genesift.schemas.wording import printable
from genesift.service.children.lanes import Turn
from genesift.service.context import CallersProject, RunningService, Service, locate
from genesift.service.datasets.ingest import FILE_FIELDS, identify, ingest
from genesift.service.datasets.matrix import write_matrix
from genesift.service.downloads import attachment, giving, written_by_child
from genesift.service.idempotency import IdempotencyKey, attempting
from genesift.service.problems import documented
from genesift.store import trash
from genesift.store.files import dataset_folder
from genesift.store.project import Project
from genesift.store.tables import new_id

router = APIRouter(prefix="/datasets", tags=["datasets"])


async def _one_file_each(request: Request) -> None:
    """FastAPI would keep the last and drop the others."""
    form = await request.form()
    for field in FILE_FIELDS:
        if len(form.getlist(field)) > 1:
            raise InvalidInput(field, "Send one file under this name. More samples can be appended later")


async def _has_matrix(request: Request) -> None:
    """One that was sent as the whole body would come back as the name of an unknown field."""
    if "file" not in await request.form():
        raise InvalidInput("file", "Send the matrix in a multipart form; with curl, -F file=@NAME")


_WITH_SHEETS = [Depends(_one_file_each)]
_WITH_MATRIX = [*_WITH_SHEETS, Depends(_has_matrix)]


class Attachments(Naming):
    labels: UploadFile | None = Field(
        None, description="A sample sheet, which is joined by id, or a CLS file."
    )
    features: UploadFile | None = Field(None, description="Gene symbols by id, such as a GEO platform table.")


class Upload(Attachments, UploadOptions):
    file: UploadFile = Field(description="The matrix. Its format is told by its content.")


class NewUpload(Upload):
    model_id: Name | None = Field(
        None, description="The model that will call these samples. Its genes help to read the file."
    )


NewUploadForm = Annotated[NewUpload, Form(media_type="multipart/form-data")]
UploadForm = Annotated[Upload, Form(media_type="multipart/form-data")]
AttachmentsForm = Annotated[Attachments, Form(media_type="multipart/form-data")]


@router.post("", status_code=201, dependencies=_WITH_MATRIX, responses=documented(400, 404, 413))
async def upload_dataset(
    upload: NewUploadForm,
    project: CallersProject,
    service: RunningService,
    request: Request,
    response: Response,
    key: IdempotencyKey = None,
) -> DatasetInfo:
    """Read and store a matrix. The findings say how it was read and what deserves a look."""
    return await _in_turn(upload, None, project, service, key, request, response)


@router.post(
    "/{dataset_id}/samples", status_code=201, dependencies=_WITH_MATRIX, responses=documented(400, 404, 413)
)
async def append_samples(
    dataset_id: str,
    upload: UploadForm,
    project: CallersProject,
    service: RunningService,
    request: Request,
    response: Response,
    key: IdempotencyKey = None,
) -> DatasetInfo:
    """Make a new data set of this one's samples and the uploaded ones, which must have the same features."""
    return await _in_turn(upload, dataset_id, project, service, key, request, response)


@router.post(
    "/{dataset_id}/labels", status_code=201, dependencies=_WITH_SHEETS, responses=documented(400, 404, 413)
)
async def attach_sheets(
    dataset_id: str,
    upload: AttachmentsForm,
    project: CallersProject,
    service: RunningService,
    request: Request,
    response: Response,
    key: IdempotencyKey = None,
) -> DatasetInfo:
    """Make a new data set of this one with a sample sheet, a table of features or another label column."""
    if not (upload.labels or upload.features or upload.label_column):
        raise InvalidInput("labels", "Send labels, features or label_column")
    return await _in_turn(upload, dataset_id, project, service, key, request, response)


async def _in_turn(
    upload: Attachments,
    parent_id: str | None,
    project: Project,
    service: Service,
    key: str | None,
    request: Request,
    response: Response,
) -> DatasetInfo:
    files = {field: getattr(upload, field).file for field in FILE_FIELDS if getattr(upload, field, None)}
    info = await service.lanes.uploads.in_turn(
        request, lambda turn: _store(turn, upload, parent_id, project, service, key), files
    )
    locate(response, request, f"/v1/datasets/{info.id}")
    return info


def _store(
    turn: Turn,
    upload: Attachments,
    parent_id: str | None,
    project: Project,
    service: Service,
    key: str | None,
) -> DatasetInfo:
    parent = None if parent_id is None else project.dataset(parent_id)
    model_id = getattr(upload, "model_id", None)
    options = UploadOptions(**upload.model_dump(exclude={*FILE_FIELDS, "model_id"}))
    dataset_id = new_id("data")
    file_name = upload.file.filename if isinstance(upload, Upload) else None
    usual_name = parent.name if parent else printable(file_name or dataset_id)[:200]
    naming = options.model_copy(update={"name": options.name or usual_name})
    project = attempting(project, key, lambda: turn.call(project, identify, options, parent_id, model_id))

    def make() -> DatasetInfo:
        longest = 2 * service.settings.read_seconds + 600
        with trash.tentatively(service.database, service.files, dataset_folder(dataset_id), longest):
            reading = turn.call(project, ingest, dataset_id, options, parent, model_id)
            return project.add_dataset(dataset_id, naming, reading, parent_id)

    return project.once(make, project.dataset)


@router.get("")
def list_datasets(project: CallersProject, paging: Annotated[DatasetFilter, Query()]) -> Page[DatasetInfo]:
    """Newest first."""
    return project.datasets(paging)


@router.get("/{dataset_id}", responses=documented(404))
def get_dataset(dataset_id: str, project: CallersProject) -> DatasetInfo:
    return project.dataset(dataset_id)


@router.get("/{dataset_id}/matrix", **giving("csv", 404))
async def download_matrix(dataset_id: str, request: Request, service: RunningService) -> Response:
    """What was read: `sample`, `class`, then the features."""
    response = await written_by_child(service.lanes.exports, request, write_matrix, dataset_id)
    return attachment(response, f"{dataset_id}.csv")
