"""Every error leaves as an RFC 9457 problem."""

import logging
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from genesift.schemas.problems import FieldError, InvalidInput, Problem, TooLarge, field_error
from genesift.service import scratch
from genesift.store.faults import FileLost, describe, is_disk_full, is_transient
from genesift.store.project import TooManyJobs
from genesift.store.scope import Conflict, NotFound

log = logging.getLogger(__name__)

Found = TypeVar("Found")

MEDIA_TYPE = "application/problem+json"
_MOST_ERRORS = 20


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's error replies, for OpenAPI."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}


def named(field: str, look_up: Callable[[str], Found], key: str) -> Found:
    """An object that a body names. Its absence is the body's fault, and no 404."""
    try:
        return look_up(key)
    except NotFound as absent:
        raise InvalidInput(field, str(absent)) from None


def problem(
    status: int, detail: str, errors: Sequence[FieldError] = (), headers: Mapping[str, str] | None = None
) -> Response:
    """Give a reply whose body is a problem with this status and cause."""
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=list(errors))
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    """Make the application answer every error with `as_problem`."""

    async def handle(_: Request, error: Exception) -> Response:
        return as_problem(error)

    async def handle_unexpected(_: Request, error: Exception) -> Response:
        # Starlette raises it again, and uvicorn then drops the connection, which the caller must not reuse.
        reply = as_problem(error)
        reply.headers["Connection"] = "close"
        return reply

    refusals = (HTTPException, RequestValidationError, InvalidInput, NotFound, Conflict, TooManyJobs)
    for kind in (*refusals, OSError, SQLAlchemyError):
        app.add_exception_handler(kind, handle)
    app.add_exception_handler(Exception, handle_unexpected)


def as_problem(error: Exception) -> Response:
    """Give the reply to a request that raised this error."""
    if is_disk_full(error):
        return problem(
            507,
            "The server's disk is full, and nothing of this request was stored. Try again once it has room.",
        )
    match error:
        case HTTPException(status_code=400, __cause__=OSError() as fault):
            # FastAPI blames the body when it cannot spool a form's file.
            return as_problem(scratch.unavailable(fault))
        case scratch.ScratchUnavailable():
            log.error("%s", error, exc_info=error)
            return problem(503, f"{error} Try again shortly.", headers={"Retry-After": "2"})
        case HTTPException():
            return problem(error.status_code, error.detail, headers=error.headers)
        case RequestValidationError():
            errors = [_request_error(each) for each in error.errors()[:_MOST_ERRORS]]
            return problem(422, " ".join(map(str, errors)), errors)
        case InvalidInput():
            return problem(413 if isinstance(error, TooLarge) else 422, str(error), [error.error])
        case NotFound():
            return problem(404, str(error))
        case Conflict():
            return problem(409, str(error))
        case TooManyJobs():
            return problem(429, str(error), headers={"Retry-After": "30"})
        case FileLost():
            return problem(404, "Its files have been deleted.")
    cause = describe(error)
    if is_transient(error):
        return problem(503, f"{cause} Try again shortly.", headers={"Retry-After": "2"})
    if isinstance(error, OSError | SQLAlchemyError):  # Any other kind is logged once it has been answered.
        log.error("%s", cause or "The request failed.", exc_info=error)
    return problem(500, cause or "The server failed. Its log has the cause.")


def _request_error(error: Mapping[str, Any]) -> FieldError:
    if error["type"] == "json_invalid":
        return FieldError(
            field="body", message=f"Not JSON at character {error['loc'][-1]}: {error['ctx']['error']}"
        )
    if "Expected UploadFile" in error["msg"]:
        return FieldError(
            field=error["loc"][-1], message="Send a file, not text; with curl, put @ before its name"
        )
    if error["loc"] == ("body",) and isinstance(error["input"], bytes):
        return FieldError(field="body", message="Send JSON, with the header 'Content-Type: application/json'")
    return field_error({**error, "loc": error["loc"][1:]})
