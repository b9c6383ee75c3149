"""Check the key and the size of a request before its body is read. A dependency would run only afterwards."""

import time

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from genesift.service.context import Service
from genesift.service.problems import as_problem
from genesift.store.faults import DATABASE_DOWN
from genesift.store.keys import caller_of
from genesift.store.project import Project

MAX_JSON_BYTES = 1 << 20
MAX_SAMPLES_BYTES = 16 << 20
_STALL_SECONDS = 60


class Gate:
    """Middleware that gives each `/v1` request its caller's project, or refuses it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] != "http" or not path.startswith("/v1"):
            return await self._app(scope, receive, send)
        service: Service = scope["state"]["service"]
        headers = Headers(scope=scope)
        limit = _size_limit(path, service)
        try:
            project = scope["state"]["project"] = await run_in_threadpool(_authenticate, service, headers)
            if project.caller.role == "read" and scope["method"] != "GET":
                raise HTTPException(403, "This key may only read.")
            _check_size(int(headers.get("content-length", 0)), limit)
        except (HTTPException, *DATABASE_DOWN) as refusal:
            return await as_problem(refusal)(scope, receive, send)

        if scope["method"] == "POST":  # No other request's body is read.
            receive = _LimitedBody(receive, limit, service.settings.upload_seconds)
        return await self._app(scope, receive, send)


class _LimitedBody:
    """Receives a request's body, and refuses it once it is too large, has stalled or has taken too long."""

    def __init__(self, receive: Receive, most_bytes: int, most_seconds: float) -> None:
        self._receive = receive
        self._most_bytes = most_bytes
        self._most_seconds = most_seconds
        self._deadline = time.monotonic() + most_seconds
        self._bytes = 0
        self._is_whole = False

    async def __call__(self) -> Message:
        if self._is_whole:  # A streamed reply now waits here for the caller to leave.
            return await self._receive()
        remaining = self._deadline - time.monotonic()
        try:
            with anyio.fail_after(min(remaining, _STALL_SECONDS)):
                message = await self._receive()
        except TimeoutError:
            if remaining > _STALL_SECONDS:
                cause = f"Nothing more of the request arrived for {_STALL_SECONDS} s."
            else:
                cause = f"The request did not arrive within the limit of {self._most_seconds:g} s."
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The connection closed before the request was whole.")
        self._is_whole = not message.get("more_body", False)
        self._bytes += len(message.get("body", b""))
        _check_size(self._bytes, self._most_bytes)
        return message


def _authenticate(service: Service, headers: Headers) -> Project:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        cause = "Send an API key, as the header 'Authorization: Bearer KEY'."
    elif caller := caller_of(service.database, key.strip()):
        return Project(service.database, caller)
    else:
        cause = "The API key is not one of this server's, or has been revoked."
    raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


def _size_limit(path: str, service: Service) -> int:
    if path.startswith("/v1/datasets"):
        return service.settings.max_upload_bytes
    if path.rstrip("/") == "/v1/models":
        return service.settings.max_model_bytes
    return MAX_SAMPLES_BYTES if path.endswith("/predictions") else MAX_JSON_BYTES


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is larger than the limit of {limit:,} bytes.")
