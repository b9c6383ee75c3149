"""Log lines as JSON, each with the ids of the request or job that it belongs to."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

# The attribute in which an exception from a child process carries the frames that it passed there.
CHILD_TRACEBACK = "child_traceback"

_ids: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("ids", default=())


@contextmanager
def logging_for(**ids: str) -> Iterator[None]:
    token = _ids.set((*_ids.get(), *ids.items()))
    try:
        yield
    finally:
        _ids.reset(token)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **dict(_ids.get()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An error's own words can quote a sample's values, so only its kind and place are logged.
            frames = [*traceback.format_tb(error.__traceback__), getattr(error, CHILD_TRACEBACK, "")]
            line |= {"error": type(error).__name__, "traceback": "".join(frames)}
        return json.dumps(line)


def log_as_json(level: str) -> None:
    (handler := logging.StreamHandler()).setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("genesift").setLevel(level.upper())
