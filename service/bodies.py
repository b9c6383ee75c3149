"""Request bodies that are too large for the server to parse: it spools them, and a child reads them."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, TypeVar, cast

from fastapi import Request, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from genesift.service import scratch

Body = TypeVar("Body", bound=BaseModel)

# Each part of a form can hold a mebibyte of the server's memory. An upload has at most 3 files, and 50 tags
# among its fields.
MOST_FORM_FILES = 10
MOST_FORM_FIELDS = 70

_IN_MEMORY_BYTES = 1 << 20
_MOST_ERRORS = 20


@asynccontextmanager
async def spooled_body(request: Request) -> AsyncIterator[IO[bytes]]:
    """Give the body as a temporary file that has no name, and so cannot stay behind."""
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        writer = UploadFile(cast(BinaryIO, file))  # It writes to the disk from a thread.
        async for chunk in request.stream():
            with scratch.naming_faults():
                await writer.write(chunk)
        yield file


def require_json(request: Request) -> None:
    """Refuse a body that is not declared as JSON, in the way that FastAPI does."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if not media_type.endswith(("/json", "+json")):
        raise RequestValidationError([{"type": "model_type", "loc": ("body",), "msg": "", "input": b""}])


def parsed(path: Path, kind: type[Body]) -> Body:
    """Validate a file of JSON. Its faults are raised as FastAPI raises those of a body that it parses."""
    try:
        return kind.model_validate(json.loads(path.read_bytes()))
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)[:_MOST_ERRORS]
        # An error's input can be the whole body, which must not travel back to the server.
        raise RequestValidationError(
            [error | {"loc": ("body", *error["loc"]), "input": str(error["input"])[:200]} for error in errors]
        ) from None
    except (ValueError, RecursionError) as invalid:
        position = getattr(invalid, "pos", 0)
        cause = getattr(invalid, "msg", "It cannot be decoded")
        raise RequestValidationError(
            [{"type": "json_invalid", "loc": ("body", position), "ctx": {"error": cause}}]
        ) from None
