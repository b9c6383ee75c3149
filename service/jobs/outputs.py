"""A job's result, as JSON, a report, tables or an RO-Crate."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from genesift.report.exports import TableName
from genesift.schemas.results import JobResult
from genesift.schemas.spec import Name
from genesift.service.children.lanes import Turn
from genesift.service.context import CallersProject, RunningService
from genesift.service.downloads import as_file, attachment, giving, streamed, written_by_child
from genesift.service.jobs import rendering
from genesift.service.problems import documented

router = APIRouter(prefix="/jobs/{job_id}", tags=["jobs"])

PipelineName = Annotated[
    Name | None, Query(description="Whose reduced matrix. By default the recommended one's.")
]


@router.get("/result", response_model=JobResult, responses=documented(404, 409))
async def get_result(job_id: str, request: Request, service: RunningService) -> Response:
    """The recommendation, and each pipeline's genes, accuracies and timings."""
    return await written_by_child(service.lanes.lookups, request, rendering.write_result, job_id)


@router.get("/report", **giving("html", 404, 409))
async def get_report(
    job_id: str, request: Request, project: CallersProject, service: RunningService
) -> Response:
    """One HTML file that needs nothing else."""

    def handle(turn: Turn) -> Response:
        policy = turn.call(project, rendering.write_report, job_id)
        return as_file(streamed(turn.reply), "html", {"Content-Security-Policy": policy})

    return await service.lanes.reports.in_turn(request, handle, is_droppable=True)


@router.get("/tables/{table}.csv", **giving("csv", 404, 409))
async def download_table(
    table: TableName,
    job_id: str,
    request: Request,
    service: RunningService,
    pipeline: PipelineName = None,
) -> Response:
    """`panel`, `metrics` and held-out `predictions` of all pipelines, or the `reduced` matrix of one."""
    lane = service.lanes.exports if table == "reduced" else service.lanes.reports
    response = await written_by_child(lane, request, rendering.write_table, job_id, table, pipeline)
    return attachment(response, f"{job_id}-{table}.csv")


@router.get("/tables.xlsx", **giving("xlsx", 404, 409))
async def download_workbook(
    job_id: str, request: Request, service: RunningService, pipeline: PipelineName = None
) -> Response:
    """Those four tables as worksheets."""
    lane = service.lanes.exports
    response = await written_by_child(lane, request, rendering.write_workbook, job_id, pipeline)
    return attachment(response, f"{job_id}.xlsx")


@router.get("/crate", **giving("zip", 404, 409))
async def download_crate(job_id: str, request: Request, service: RunningService) -> Response:
    """The whole job as an RO-Crate: its spec, result, report, tables and models."""
    lane = service.lanes.exports
    response = await written_by_child(lane, request, rendering.write_crate, job_id, str(request.base_url))
    return attachment(response, f"{job_id}.zip")
