"""Delete an object, with all that was derived from it."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from genesift.service.context import AdminsProject, RunningService, Service
from genesift.service.problems import documented
from genesift.store import trash
from genesift.store.deletion import Doomed
from genesift.store.project import Project

_FILES_REMAIN = (
    "The object is deleted. Some of its files are still stored, and the server keeps removing them"
)

router = APIRouter(responses=documented(404, 409) | {202: {"description": _FILES_REMAIN}})

Force = Annotated[bool, Query(description="Delete pinned models too.")]


@router.delete("/datasets/{dataset_id}", status_code=204, tags=["datasets"])
def delete_dataset(
    dataset_id: str, project: AdminsProject, service: RunningService, force: Force = False
) -> Response:
    """With the data sets, jobs, models and predictions that came of it. Needs an admin key."""
    return _delete(project, service, Doomed(datasets=[project.dataset(dataset_id).id]), force)


@router.delete("/jobs/{job_id}", status_code=204, tags=["jobs"])
def delete_job(
    job_id: str, project: AdminsProject, service: RunningService, force: Force = False
) -> Response:
    """With its result, its models and their predictions. Needs an admin key."""
    return _delete(project, service, Doomed(jobs=[project.job(job_id).id]), force)


@router.delete("/models/{model_id}", status_code=204, tags=["models"])
def delete_model(
    model_id: str, project: AdminsProject, service: RunningService, force: Force = False
) -> Response:
    """With its predictions. Needs an admin key."""
    return _delete(project, service, Doomed(models=[project.model(model_id).id]), force)


@router.delete("/predictions/{prediction_id}", status_code=204, tags=["predictions"])
def delete_predictions(prediction_id: str, project: AdminsProject, service: RunningService) -> Response:
    """Needs an admin key."""
    return _delete(project, service, Doomed(predictions=[project.prediction(prediction_id).id]), force=False)


def _delete(project: Project, service: Service, doomed: Doomed, force: bool) -> Response:
    paths = project.delete(doomed, force)
    is_all_gone = trash.remove(service.database, service.files, paths)
    return Response(status_code=204 if is_all_gone else 202)
