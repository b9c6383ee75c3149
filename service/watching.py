"""Logs, metrics and health checks."""

import asyncio
import logging
import secrets
import time

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from genesift.schemas.logs import logging_for
from genesift.service import probes, scratch
from genesift.service.context import RunningService, Service
from genesift.service.problems import documented, problem
from genesift.store.statistics import counts

log = logging.getLogger(__name__)
router = APIRouter(tags=["health"])

NO_WORKER = "No worker is taking work. The operator should check the workers and /readyz."
_NO_KEY: dict[str, list[str]] = {"security": []}
_METHODS = ("GET", "POST", "PUT", "DELETE")
_REQUESTS = Counter("genesift_requests", "Requests answered.", ["method", "route", "status"])
_SECONDS = Histogram("genesift_request_seconds", "Time to answer.", ["route"])
_STORED = Gauge("genesift_objects", "Jobs, units, webhooks and trash by state.", ["kind", "state"])
_UNSERVED = Gauge("genesift_unserved_seconds", "How long work has been ready with no worker holding any.")


class Watch:
    """Gives each request an id, a line in the log and a count. No query, header or body is logged."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started, status = secrets.token_hex(8), time.perf_counter(), 500
        has_answered = False

        async def send_with_id(message: Message) -> None:
            nonlocal status, has_answered
            if message["type"] == "http.response.start":
                status = message["status"]
                has_answered = True
                MutableHeaders(scope=message).update(
                    {"X-Request-Id": request_id, "X-Content-Type-Options": "nosniff"}
                )
            await send(message)

        with logging_for(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_id)
            except asyncio.CancelledError:
                # uvicorn cancels what outlasts a shutdown, and would answer 500, which nobody retries.
                if has_answered:
                    raise
                stopped = problem(
                    503, "The server has stopped. Send this again.", headers={"Retry-After": "10"}
                )
                await stopped(scope, receive, send_with_id)
            except Exception:
                log.exception("The request failed.")
                raise
            finally:
                _note(scope, status, time.perf_counter() - started)


def _note(scope: Scope, status: int, seconds: float) -> None:
    route, method = (
        getattr(scope.get("route"), "name", "other"),
        scope["method"] if scope["method"] in _METHODS else "other",
    )
    _REQUESTS.labels(method, route, status).inc()
    _SECONDS.labels(route).observe(seconds)
    if project := scope["state"].get("project"):
        ids = {name: value for name, value in scope.get("path_params", {}).items() if status < 400}
        fields = {
            "route": route,
            "status": status,
            "seconds": round(seconds, 3),
            "key_id": project.caller.key_id,
        }
        log.info("Answered.", extra={"fields": fields | ids})
    elif status == 401:
        log.info("Refused a request with no valid key.")


class Readiness(BaseModel):
    """Each part is `ok`, or says what is wrong."""

    ready: bool
    database: str
    storage: str
    scratch: str
    broker: str
    workers: str


@router.get("/healthz", openapi_extra=_NO_KEY)
async def health() -> dict[str, str]:
    """Answers once the server is up. Needs no key."""
    return {"status": "ok"}


@router.get(
    "/readyz", openapi_extra=_NO_KEY, responses={503: {"model": Readiness, "description": "A part is down"}}
)
async def readiness(service: RunningService, response: Response) -> Readiness:
    """Which part is down, if any. Needs no key."""
    parts = await probes.states(
        {
            "database": service.database.probe,
            "storage": service.files.probe,
            "scratch": scratch.probe,
            "broker": service.dispatcher.pool.probe,
        }
    )
    parts["workers"] = "none is taking work" if lacks_workers(service) else "ok"
    answer = Readiness(ready=set(parts.values()) == {"ok"}, **parts)
    response.status_code = 200 if answer.ready else 503
    return answer


@router.get("/metrics", openapi_extra=_NO_KEY, response_class=PlainTextResponse, responses=documented(503))
def metrics(service: RunningService) -> Response:
    """For Prometheus. It names no project or object, and needs no key."""
    for (kind, state), count in counts(service.database).items():
        _STORED.labels(kind, state).set(count)
    _UNSERVED.set(service.dispatcher.unserved_seconds)
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


def lacks_workers(service: Service) -> bool:
    """Whether work has been ready for longer than a lease, with no worker holding any."""
    return service.dispatcher.unserved_seconds > service.settings.lease_seconds
