"""Submit, follow and cancel jobs."""

import logging
from collections.abc import AsyncIterable
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.sse import EventSourceResponse

from genesift.schemas.jobs import DryRun, JobInfo
from genesift.schemas.pages import JobFilter, Page
from genesift.schemas.spec import JobSpec
from genesift.service.children.lanes import Turn
from genesift.service.context import CallersProject, RunningService, Service, locate
from genesift.service.idempotency import IdempotencyKey, attempting, identifying_fields
from genesift.service.jobs.admission import admitted, estimate
from genesift.service.problems import documented
from genesift.service.watching import NO_WORKER, lacks_workers
from genesift.store.project import Project

log = logging.getLogger(__name__)
router = APIRouter(prefix="/jobs", tags=["jobs"])


def _job(job_id: str, project: CallersProject, service: RunningService) -> JobInfo:
    return with_waiting(project.job(job_id), service)


def with_waiting(job: JobInfo, service: Service) -> JobInfo:
    """Give a stored job as callers see it: with the reason why it is not moving, if there is one."""
    return job.model_copy(update={"waiting": NO_WORKER}) if not job.ended and lacks_workers(service) else job


NamedJob = Annotated[JobInfo, Depends(_job)]


@router.post("", status_code=202, responses=documented(400, 404, 413, 429))
async def submit_job(
    spec: JobSpec,
    project: CallersProject,
    service: RunningService,
    request: Request,
    response: Response,
    key: IdempotencyKey = None,
) -> JobInfo:
    """Check a spec against the catalogue and the data, and queue it."""

    job = await service.lanes.specs.in_turn(request, lambda turn: _submit(turn, spec, project, service, key))
    service.dispatcher.nudge()
    locate(response, request, f"/v1/jobs/{job.id}")
    log.info("Queued a job.", extra={"fields": {"job_id": job.id}})
    return job


def _submit(turn: Turn, spec: JobSpec, project: Project, service: Service, key: str | None) -> JobInfo:
    project = attempting(project, key, lambda: ["job", identifying_fields(spec)])

    def make() -> JobInfo:
        return project.add_job(turn.call(project, admitted, spec))

    return project.once(make, project.job)


@router.post("/dry-run", responses=documented(400, 404, 413))
async def dry_run(
    spec: JobSpec, request: Request, project: CallersProject, service: RunningService
) -> DryRun:
    """Check a spec as a submission would, and estimate its time. Nothing is stored."""
    return await service.lanes.specs.in_turn(
        request, lambda turn: turn.call(project, estimate, spec, service.workers), is_droppable=True
    )


@router.get("")
def list_jobs(
    project: CallersProject, service: RunningService, paging: Annotated[JobFilter, Query()]
) -> Page[JobInfo]:
    """Newest first."""
    page = project.jobs(paging)
    return Page(
        items=[with_waiting(job, service) for job in page.items], next_page_token=page.next_page_token
    )


@router.get("/{job_id}", responses=documented(404))
async def get_job(job: NamedJob) -> JobInfo:
    return job


@router.get("/{job_id}/events", response_class=EventSourceResponse, responses=documented(404))
async def follow_job(job: NamedJob, service: RunningService) -> AsyncIterable[JobInfo]:
    """The job as server-sent events: now, and at each change until it ends."""
    yield job
    if job.ended:
        return
    async with aclosing(service.job_feed.follow(job.id)) as readings:
        async for latest in readings:
            if latest != job:
                job = latest
                yield job
            if job.ended:
                return


@router.post("/{job_id}/cancel", responses=documented(404))
def cancel_job(job_id: str, project: CallersProject) -> JobInfo:
    """Stop a job. One that has ended stays as it is."""
    return project.cancel_job(job_id)
