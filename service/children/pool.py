"""Keep children warm between requests, and watch each while it works."""

import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from genesift.schemas.settings import Settings
from genesift.service.children.forker import Forker, ForkerGone
from genesift.service.children.messages import Failure, Task

_WATCH_SECONDS = 0.02
# Python seldom hands memory back, so a child that has grown by this much is not used again.
_MOST_GROWTH_BYTES = 256 << 20
_LOST = (EOFError, OSError, psutil.NoSuchProcess)


class Caps(NamedTuple):
    """What one task may take."""

    seconds: float
    memory_bytes: int


class OverTime(Exception):
    """The task passed its cap on time."""


class ChildEnded(Exception):
    """The child ended in the midst of its task."""

    def __init__(self, exit_code: int | None) -> None:
        super().__init__(exit_code)
        self.exit_code = exit_code


class CannotStart(Exception):
    """No child can be started now, as when the server is out of file descriptors."""


class Child:
    """One process, which runs one task at a time."""

    def __init__(self, forker: Forker, settings: Settings) -> None:
        self._forker = forker
        pid, self._connection = forker.fork(settings)
        try:
            self._process = psutil.Process(pid)
            self._first_memory = self._memory()
        except _LOST:
            with self._connection:
                forker.end(pid)
            raise

    def run(self, task: Task, caps: Caps) -> Any:
        """Give the child's answer, or raise `OverTime` or `MemoryError`.

        The caps are watched from here, because a child that is inside a library cannot watch itself, and
        because macOS does not enforce a resource limit on memory.
        """
        deadline = time.monotonic() + caps.seconds
        self._connection.send(task)
        while True:
            if time.monotonic() > deadline:
                raise OverTime
            # Measuring takes a descriptor. If the server has none just now, that is not the child's fault.
            with suppress(OSError):
                if self._memory() > caps.memory_bytes:
                    raise MemoryError
            if self._connection.poll(min(_WATCH_SECONDS, caps.seconds)):
                return self._connection.recv()

    def is_reusable(self) -> bool:
        """Tell whether an idle child is still alive and still small."""
        try:
            has_hung_up = self._connection.poll()
            return not has_hung_up and self._memory() < self._first_memory + _MOST_GROWTH_BYTES
        except _LOST:
            return False

    def end(self) -> int | None:
        """Kill the child, and give its exit code if that can be known."""
        with self._connection:
            try:
                return self._forker.end(self._process.pid)
            except _LOST:
                with suppress(psutil.NoSuchProcess):
                    self._process.kill()
                return None

    def _memory(self) -> int:
        memory = self._process.memory_info()
        # A mapped matrix counts as shared: the system can drop it and read it again.
        return int(memory.rss - getattr(memory, "shared", 0))


class Pool:
    """Runs each task in the child that was last idle, or in a new one. The lanes bound their number."""

    def __init__(self, forker: Forker, settings: Settings) -> None:
        self._forker = forker
        self._settings = settings
        self._idle: list[Child] = []
        self._is_closed = False
        self._forking = threading.Lock()

    def run(self, task: Task, caps: Caps, keep_after_failure: bool) -> Any:
        """Give the task's value, or raise what it raised, `OverTime`, `MemoryError` or `ChildEnded`.

        Raises `CannotStart` if there is no child for it.
        """
        child = self._take()
        try:
            answer = child.run(task, caps)
        except _LOST:
            raise ChildEnded(child.end()) from None
        except BaseException:
            child.end()
            raise
        has_failed = isinstance(answer, Failure)
        if child.is_reusable() and (keep_after_failure or not has_failed):
            self._idle.append(child)
        else:
            child.end()
        if has_failed:
            raise answer.as_error()
        return answer

    def close(self) -> None:
        """Kill all children, busy or idle."""
        self._is_closed = True
        self._forker.close()

    def _take(self) -> Child:
        while True:
            try:
                child = self._idle.pop()
            except IndexError:
                return self._new_child()
            if child.is_reusable():
                return child
            child.end()

    def _new_child(self) -> Child:
        with self._forking:
            try:
                return self._fork()
            except _LOST as error:
                raise CannotStart(getattr(error, "strerror", None) or type(error).__name__) from error

    def _fork(self) -> Child:
        try:
            return Child(self._forker, self._settings)
        except ForkerGone:
            if self._is_closed:
                raise
        # This kills its busy children too, so no lesser fault may lead here.
        self._forker.close()
        self._forker = Forker()
        return Child(self._forker, self._settings)
