"""Replies that a child process writes to a file. File names hold our own ids, never a user's words."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Concatenate, ParamSpec

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from genesift.service.children.lanes import Lane, Turn
from genesift.service.children.workspace import Workspace
from genesift.service.problems import documented

Arguments = ParamSpec("Arguments")

MEDIA_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}
_CHUNK_BYTES = 1 << 18


def giving(ending: str, *statuses: int) -> dict[str, Any]:
    """A route's options, for OpenAPI."""
    schema = {"type": "string"} | ({} if ending in ("csv", "html") else {"format": "binary"})
    content = {200: {"description": "The file", "content": {MEDIA_TYPES[ending]: {"schema": schema}}}}
    return {"response_class": Response, "responses": documented(*statuses) | content}


async def written_by_child(
    lane: Lane,
    request: Request,
    write: Callable[Concatenate[Workspace, Arguments], None],
    *arguments: Arguments.args,
    **keywords: Arguments.kwargs,
) -> Response:
    """Reply with what `write` puts into `Workspace.reply`. It is JSON unless `as_file` says otherwise."""

    def handle(turn: Turn) -> Response:
        turn.call(request.state.project, write, *arguments, **keywords)
        return streamed(turn.reply)

    return await lane.in_turn(request, handle, is_droppable=True)


def streamed(path: Path, status: int = 200) -> Response:
    """Reply with a file of JSON, a chunk at a time. The file may be removed once this returns."""
    file = path.open("rb")
    size = os.fstat(file.fileno()).st_size
    if size > _CHUNK_BYTES:
        return StreamingResponse(_chunks(file), status, {"Content-Length": str(size)}, MEDIA_TYPES["json"])
    with file:
        return Response(file.read(), status, media_type=MEDIA_TYPES["json"])


def as_file(response: Response, ending: str, headers: Mapping[str, str]) -> Response:
    """Mark a reply as a file of another kind than JSON."""
    charset = "; charset=utf-8" if MEDIA_TYPES[ending].startswith("text/") else ""
    response.headers.update({"Content-Type": MEDIA_TYPES[ending] + charset, **headers})
    return response


def attachment(response: Response, name: str) -> Response:
    """Mark a reply as a file to save under this name, whose ending tells its kind."""
    ending = name.rpartition(".")[2]
    return as_file(response, ending, {"Content-Disposition": f'attachment; filename="{name}"'})


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
