"""Write a job's result in each of its forms. It runs in a child process."""

import numpy as np

from genesift.report import exports
from genesift.schemas.problems import InvalidInput
from genesift.schemas.results import JobResult
from genesift.service.children.workspace import Workspace
from genesift.store.scope import Conflict


def write_result(workspace: Workspace, job_id: str) -> None:
    """Reply with the result as it is stored."""
    workspace.reply_with(_result_json(workspace, job_id))


def write_report(workspace: Workspace, job_id: str) -> str:
    """Reply with the report, and give the content security policy under which it is to be shown."""
    from genesift.report.page import POLICY, render  # Matplotlib is slow to import.

    workspace.reply_with(render(_result(workspace, job_id)))
    return POLICY


def write_table(workspace: Workspace, job_id: str, table: exports.TableName, pipeline: str | None) -> None:
    """Reply with one table as CSV. `pipeline` says whose reduced matrix is meant."""
    result = _result(workspace, job_id)
    rows = _reduced(workspace, result, pipeline) if table == "reduced" else exports.TABLES[table](result)
    workspace.reply_with_csv(rows)


def write_workbook(workspace: Workspace, job_id: str, pipeline: str | None) -> None:
    """Reply with all tables as worksheets."""
    tables = _tables(workspace, _result(workspace, job_id), pipeline)
    workspace.reply_with(exports.as_workbook(tables))


def write_crate(workspace: Workspace, job_id: str, server_url: str) -> None:
    """Reply with the job as an RO-Crate, which names the server that it came from."""
    from genesift.report.crate import crate  # Matplotlib is slow to import.

    result = _result(workspace, job_id)
    job = workspace.project.job(job_id)
    models = {each: workspace.files.model(each) for each in workspace.project.models_of(job_id)}
    workspace.reply_with(crate(job, result, _tables(workspace, result, None), models, server_url))


def _result_json(workspace: Workspace, job_id: str) -> str:
    job = workspace.project.job(job_id)
    if job.state != "succeeded":
        raise Conflict(f"The job has no result: its state is {job.state}. {job.error or ''}".strip())
    workspace.project.record("download", job.id)
    return workspace.project.result_json(job.id)


def _result(workspace: Workspace, job_id: str) -> JobResult:
    return JobResult.model_validate_json(_result_json(workspace, job_id))


def _tables(workspace: Workspace, result: JobResult, pipeline: str | None) -> dict[str, exports.Rows]:
    tables = {name: make(result) for name, make in exports.TABLES.items()}
    return tables | {"reduced": _reduced(workspace, result, pipeline)}


def _reduced(workspace: Workspace, result: JobResult, name: str | None) -> exports.Rows:
    """The training samples as the classifier's components, or as the uploaded values of its genes."""
    succeeded = {pipeline.name: pipeline for pipeline in result.pipelines if pipeline.model_id}
    if (name := name or result.recommendation.pipeline) not in succeeded:
        raise InvalidInput.unknown("pipeline", "pipeline with a result named", name, succeeded)
    pipeline, samples = succeeded[name], result.data.samples
    if pipeline.components:
        scores = workspace.files.part(result.job_id, "components", str(pipeline.model_id))
        names, rows = pipeline.selected, np.frombuffer(scores).reshape(len(samples), -1)
        return exports.reduced(samples, names, (row.tolist() for row in rows))
    info = workspace.project.dataset(result.spec["dataset_id"])
    dataset = workspace.files.dataset(info.id, result.data.scale)
    names = list(dict.fromkeys([*pipeline.selected, *pipeline.reference_genes]))
    return exports.reduced(samples, names, dataset.cells(list(samples), names))
