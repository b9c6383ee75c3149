"""What handlers are given: the running service, and the caller's project."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response

from genesift.schemas.settings import Settings
from genesift.service.children.lanes import Lanes
from genesift.service.jobs.feed import JobFeed
from genesift.store.database import Database
from genesift.store.files import FileStore
from genesift.store.project import Project
from genesift.workers.dispatcher import Dispatcher


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    files: FileStore
    lanes: Lanes
    job_feed: JobFeed
    dispatcher: Dispatcher
    # How many workers a job's time is estimated for.
    workers: int


async def _service(request: Request) -> Service:
    service: Service = request.state.service
    return service


async def _project(request: Request) -> Project:
    project: Project = request.state.project
    return project


async def _admins_project(request: Request) -> Project:
    if (project := await _project(request)).caller.role != "admin":
        raise HTTPException(403, "This needs a key with the role admin.")
    return project


RunningService = Annotated[Service, Depends(_service)]
CallersProject = Annotated[Project, Depends(_project)]
AdminsProject = Annotated[Project, Depends(_admins_project)]


def locate(response: Response, request: Request, path: str) -> None:
    """Set the header `Location` to one of our paths, as a caller in front of any proxy sees it."""
    response.headers["Location"] = request.scope.get("root_path", "") + path
