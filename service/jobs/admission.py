"""Check a spec against what the project has stored. It runs in a child process."""

from genesift.algorithms.updating import is_updatable
from genesift.schemas.datasets import DatasetInfo
from genesift.schemas.jobs import DryRun
from genesift.schemas.problems import InvalidInput
from genesift.schemas.results import JobResult
from genesift.schemas.spec import JobSpec, Pipeline, Validation
from genesift.service.children.workspace import Workspace
from genesift.service.problems import named
from genesift.service.webhooks.messages import allowed_url
from genesift.store.project import Project
from genesift.workers.checks import checked
from genesift.workers.pace import slowness
from genesift.workers.planning import workload
from genesift.workers.study import Outline

_OWN_FIELDS = {"dataset_id", "update_job_id", "external_id", "tags", "webhook_url"}


def admitted(workspace: Workspace, spec: JobSpec) -> JobSpec:
    """Give the spec as it will run, with every default filled in. Raises `InvalidInput` if it cannot run."""
    return _outline(workspace, spec).spec


def estimate(workspace: Workspace, spec: JobSpec, workers: int) -> DryRun:
    """Check a spec as `admitted` does, and estimate its time on this many workers."""
    outline = _outline(workspace, spec)
    n_fits, usual_seconds = workload(outline)
    seconds = usual_seconds * slowness()
    return DryRun(
        spec=outline.spec.model_dump(),
        n_fits=n_fits,
        worker_seconds=seconds,
        workers=workers,
        estimated_seconds=seconds / min(workers, n_fits),
        notes=outline.design.notes,
    )


def _outline(workspace: Workspace, spec: JobSpec) -> Outline:
    project = workspace.project
    if spec.webhook_url:
        allowed_url(spec.webhook_url, workspace.settings)
    dataset = named("dataset_id", project.dataset, spec.dataset_id)
    if spec.update_job_id:
        earlier = JobResult.model_validate_json(
            named("update_job_id", project.result_json, spec.update_job_id)
        )
        _check_descent(dataset, earlier.spec["dataset_id"], project)
        spec = _continuing(earlier, spec)
    test = named("test_dataset_id", project.dataset, spec.test_dataset_id) if spec.test_dataset_id else None
    return checked(spec, dataset, workspace.files, test)


def _check_descent(dataset: DatasetInfo, ancestor_id: str, project: Project) -> None:
    while dataset.parent_id != ancestor_id:
        if dataset.parent_id is None:
            raise InvalidInput(
                "dataset_id", f"An update needs a data set made by appending samples to {ancestor_id}"
            )
        dataset = project.dataset(dataset.parent_id)


def _continuing(earlier: JobResult, spec: JobSpec) -> JobSpec:
    """The earlier spec on the new data. Its state has seen every old sample, so none can be held out."""
    pipelines = [
        each for each in map(Pipeline.model_validate, earlier.spec["pipelines"]) if is_updatable(each.steps)
    ]
    if not pipelines or not earlier.complete:
        message = "The job must be complete, and have a pipeline whose first reducer is incremental_reduct"
        raise InvalidInput("update_job_id", message)
    if earlier.spec["min_sensitivity"] or earlier.spec["min_specificity"] or earlier.spec["test_dataset_id"]:
        raise InvalidInput("update_job_id", "A job with a threshold or a test data set cannot be updated")
    changes = spec.model_dump(include=_OWN_FIELDS) | {
        "pipelines": pipelines,
        "validation": Validation(kind="none"),
        "permutations": 0,
        "audit": False,
    }
    continued = JobSpec(**earlier.spec | changes)
    for name in sorted(spec.model_fields_set):
        if getattr(spec, name) != getattr(continued, name):
            raise InvalidInput(
                name, "An update keeps the earlier job's settings and runs no validation; leave this out"
            )
    return continued
