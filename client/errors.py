"""Every error that the client raises."""

from genesift.schemas.jobs import JobInfo
from genesift.schemas.problems import Problem


class GenesiftError(Exception):
    pass


class Unreachable(GenesiftError):
    """The server did not answer."""


class ApiError(GenesiftError):
    """The server refused. `problem.errors` names the fields at fault."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem, self.status = problem, problem.status


class NotAllowed(ApiError):
    """The key is wrong or revoked, or its role does not allow this."""


class NotFound(ApiError):
    pass


class Conflict(ApiError):
    """The object's state does not allow this."""


class InvalidRequest(ApiError):
    """A file or spec cannot be used, or is past a limit."""


class Unavailable(ApiError):
    """The same request may succeed later."""


class JobFailed(GenesiftError):
    """The job failed or was cancelled."""

    def __init__(self, job: JobInfo) -> None:
        super().__init__(
            f"{job.id} failed. {job.error}" if job.state == "failed" else f"{job.id} was cancelled."
        )
        self.job = job


BY_STATUS: dict[int, type[ApiError]] = {
    **dict.fromkeys((401, 403), NotAllowed),
    404: NotFound,
    409: Conflict,
    **dict.fromkeys((400, 413, 422), InvalidRequest),
    **dict.fromkeys((408, 429, 502, 503, 504, 507), Unavailable),
}
