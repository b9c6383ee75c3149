"""Requests wait for a child in lanes, so that slow work of one kind holds up no other kind."""

import asyncio
import logging
import shutil
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Concatenate, ParamSpec, TypeVar, cast

import anyio
import anyio.to_thread
from fastapi import HTTPException, Request

from genesift.schemas.problems import InvalidInput, TooLarge
from genesift.schemas.settings import Settings
from genesift.service import scratch
from genesift.service.children.messages import Task
from genesift.service.children.pool import CannotStart, Caps, ChildEnded, OverTime, Pool
from genesift.service.children.workspace import REPLY, Workspace
from genesift.service.line import Line
from genesift.store.project import Project

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

# How long a request may wait for its turn.
_WAIT_SECONDS = 600
_RETRY_SOON = {"Retry-After": "2"}
# Exit codes of a process that crashed by itself. After any other, something else has killed it.
_CRASHES = {-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGILL, -signal.SIGFPE}


class Lane:
    """Lets a few requests at a time use children, each under the same caps. Projects take turns."""

    def __init__(self, pool: Pool, width: int, caps: Caps, reads_uploads: bool = False) -> None:
        self._pool = pool
        self._caps = caps
        self._reads_uploads = reads_uploads
        self._width = width
        self._line = Line[asyncio.Future[None]]()
        # Threads of its own, so that long work takes none of those that serve other requests.
        self._threads = anyio.CapacityLimiter(width)

    async def in_turn(
        self,
        request: Request,
        handle: Callable[["Turn"], Value],
        received: Mapping[str, IO[bytes]] | None = None,
        is_droppable: bool = False,
    ) -> Value:
        """Wait for a turn, and call `handle` on a thread. The turn's folder gets the `received` files.

        A request whose only outcome is its reply is droppable: it stops waiting once its caller has gone.
        """
        project_id = request.state.project.caller.project_id
        place = asyncio.get_running_loop().create_future()
        self._line.join(project_id, place)
        self._admit()
        try:
            if not place.done():
                await _wait_for(place, request, is_droppable)
            return await anyio.to_thread.run_sync(self._handle, handle, received or {}, limiter=self._threads)
        finally:
            if place.done():
                self._line.finish(project_id)
                self._admit()
            else:
                self._line.leave(project_id, place)

    def run(self, task: Task) -> object:
        """Run a task in a child. Its exceptions are raised here, and so is the cause of a child's end."""
        field = "file" if self._reads_uploads else "request"
        try:
            # A damaged file may leave a library in a state that the next request should not meet.
            return self._pool.run(task, self._caps, keep_after_failure=not self._reads_uploads)
        except OverTime:
            raise TooLarge(field, f"It took over the limit of {self._caps.seconds:g} s") from None
        except MemoryError:
            limit = self._caps.memory_bytes
            raise TooLarge(field, f"It takes over the limit of {limit:,} bytes of memory") from None
        except CannotStart as cause:
            message = f"The server cannot start a process for this request: {cause}."
            log.error("%s", message)
            raise HTTPException(503, f"{message} Try again shortly.", _RETRY_SOON) from None
        except ChildEnded as ended:
            log.warning("A child process ended.", extra={"fields": {"exit_code": ended.exit_code}})
            if ended.exit_code not in _CRASHES:
                message = "The process that worked on this request was stopped. Try again shortly."
                raise HTTPException(503, message, _RETRY_SOON) from None
            if self._reads_uploads:
                raise InvalidInput(field, "The file is damaged: it crashed its reader") from None
            raise

    def _admit(self) -> None:
        for place in self._line.start(most_in_all=self._width, most_for_project=self._width):
            place.set_result(None)

    def _handle(self, handle: Callable[["Turn"], Value], received: Mapping[str, IO[bytes]]) -> Value:
        with scratch.scratch_folder() as folder, scratch.blaming(folder):
            for field, content in received.items():
                content.seek(0)
                with scratch.naming_faults(), (folder / field).open("wb") as file:
                    shutil.copyfileobj(content, file, 1 << 20)
            return handle(Turn(self, folder))


async def _wait_for(place: asyncio.Future[None], request: Request, is_droppable: bool) -> None:
    """Return once the request has its place, or raise if it should wait no longer."""
    awaited = [place]
    if is_droppable:
        awaited.append(asyncio.create_task(_disconnection(request)))
    try:
        done, _ = await asyncio.wait(awaited, timeout=_WAIT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for listener in awaited[1:]:
            listener.cancel()
    if not done:
        raise HTTPException(503, "The server is too busy. Try again later.", _RETRY_SOON)
    if done != {place}:
        raise HTTPException(400, "The connection closed before the request had its turn.")


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


@dataclass(frozen=True)
class Turn:
    """A request's place in a lane, with the folder that it shares with its children."""

    lane: Lane
    folder: Path

    @property
    def reply(self) -> Path:
        """The file that a child knows as `Workspace.reply`."""
        return self.folder / REPLY

    def call(
        self,
        project: Project,
        function: Callable[Concatenate[Workspace, Arguments], Value],
        *arguments: Arguments.args,
        **_: Arguments.kwargs,
    ) -> Value:
        """Call a module's function in a child, on the project's behalf. Give arguments by position.

        The value comes back into the server's memory, so anything large belongs in `Workspace.reply`.
        """
        task = Task(function, arguments, project.caller, project.attempt, self.folder)
        return cast(Value, self.lane.run(task))


class Lanes:
    """A lane for each kind of work."""

    def __init__(self, pool: Pool, settings: Settings) -> None:
        reading = Caps(settings.read_seconds, settings.read_memory_bytes)
        answering = Caps(settings.request_seconds, settings.request_memory_bytes)
        self.uploads = Lane(pool, settings.read_processes, reading, reads_uploads=True)
        self.specs = Lane(pool, settings.request_processes, answering)
        self.predictions = Lane(pool, settings.request_processes, answering)
        # Models' descriptions and files.
        self.models = Lane(pool, settings.request_processes, answering)
        # What is made on request with the help of the file store: matrices, workbooks and crates.
        self.exports = Lane(pool, settings.request_processes, answering)
        # Nothing in the last two may touch the file store, so that they go on while it hangs.
        # Results and predictions, as they are stored.
        self.lookups = Lane(pool, settings.request_processes, answering)
        # Reports and tables that are made of those alone.
        self.reports = Lane(pool, settings.request_processes, answering)
