"""Calls that may hang and cannot be interrupted, such as a probe or a name's lookup.

Each gets a thread of its own. In a pool it would hold up other calls, and the server's exit.
"""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

Value = TypeVar("Value")

_under_way: dict[Hashable, Future[Any]] = {}


def start(function: Callable[..., Value], *arguments: Hashable) -> Future[Value]:
    """Start a call, or join the same call if it is under way, so that threads cannot pile up behind it.

    Call this from the event loop only.
    """
    for ended in [call for call, future in _under_way.items() if future.done()]:
        del _under_way[ended]
    call = (function, arguments)
    if call in _under_way:
        return _under_way[call]
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()  # A waiter that gives up now cannot cancel it for the others.

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name=function.__name__, daemon=True).start()
    _under_way[call] = future
    return future
