"""Ask the parts of the service whether they work, and answer in time even if one of them hangs."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future

import anyio

from genesift.service.scratch import ScratchUnavailable
from genesift.store.faults import describe, is_disk_full, is_transient
from genesift.store.limits import PROBE_SECONDS

Probe = Callable[[], object]

_POLL_SECONDS = 0.005
# A probe that still hangs is not started again, so that threads cannot pile up behind it.
_latest: dict[Probe, Future[str]] = {}


async def states(probes: Mapping[str, Probe]) -> dict[str, str]:
    """Run the probes at once, and give `ok` or the fault for each. A probe raises if its part is down."""
    answers = {name: _start(probe) for name, probe in probes.items()}
    deadline = time.monotonic() + PROBE_SECONDS
    while time.monotonic() < deadline and not all(answer.done() for answer in answers.values()):
        await anyio.sleep(_POLL_SECONDS)
    silent = f"not answering (no reply in {PROBE_SECONDS} s)"
    return {name: answer.result() if answer.done() else silent for name, answer in answers.items()}


def _start(probe: Probe) -> Future[str]:
    if probe in _latest and not _latest[probe].done():
        return _latest[probe]
    answer = _latest[probe] = Future()
    # The server's own threads may all be waiting for the part that hangs, and a pool's would delay its exit.
    threading.Thread(target=lambda: answer.set_result(_state(probe)), name="probe", daemon=True).start()
    return answer


def _state(probe: Probe) -> str:
    try:
        probe()
    except Exception as error:
        if is_disk_full(error):
            return "the disk is full"
        if isinstance(error, ScratchUnavailable):
            return str(error)
        cause = describe(error)
        if cause and not is_transient(error):
            return cause
        # Another library's words could hold an address or a password.
        return f"not answering ({cause or type(error).__name__})"
    return "ok"
