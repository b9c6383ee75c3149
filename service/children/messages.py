"""What the server and a child send each other. Both ends are our own processes, so it is pickled."""

import pickle
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from genesift.schemas.logs import CHILD_TRACEBACK
from genesift.schemas.problems import TooLarge
from genesift.store.keys import Caller
from genesift.store.scope import Attempt

_MOST_ANSWER_BYTES = 8 << 20


@dataclass(frozen=True)
class Task:
    """A call of `function` with a workspace and then `arguments`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    caller: Caller
    attempt: Attempt | None
    folder: Path


@dataclass(frozen=True)
class Failure:
    """An exception with its causes and its traceback, both of which pickling alone would drop."""

    chain: list[BaseException]
    frames: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """Capture an exception in the child."""
        chain = [error]
        while (cause := chain[-1].__cause__) and cause not in chain:
            chain.append(cause)
        frames = "".join(traceback.format_tb(error.__traceback__))
        return cls([_picklable(each) for each in chain], frames)

    def as_error(self) -> BaseException:
        """Give the exception for the server to raise."""
        for error, cause in pairwise(self.chain):
            error.__cause__ = cause
        setattr(self.chain[0], CHILD_TRACEBACK, self.frames)
        return self.chain[0]


def pickled_answer(work: Callable[[], object]) -> bytes:
    """Pickle the work's value or its `Failure`, unless that is too large for the server to hold."""
    try:
        answer = pickle.dumps(work())
    except Exception as error:
        answer = pickle.dumps(Failure.of(error))
    if len(answer) > _MOST_ANSWER_BYTES:
        message = f"Its names and settings take more than the limit of {_MOST_ANSWER_BYTES:,} bytes"
        return pickle.dumps(Failure.of(TooLarge("request", message)))
    return answer


def _picklable(error: BaseException) -> BaseException:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"A child process raised {type(error).__name__}.")
    return error
