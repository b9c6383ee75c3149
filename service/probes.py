"""Ask the parts of the service whether they work, and answer in time even if one of them hangs."""

import time
from collections.abc import Callable, Mapping

import anyio

from genesift.service import detached
from genesift.service.scratch import ScratchUnavailable
from genesift.store.faults import describe, is_disk_full, is_transient
from genesift.store.limits import PROBE_SECONDS

Probe = Callable[[], object]

_POLL_SECONDS = 0.005


async def states(probes: Mapping[str, Probe]) -> dict[str, str]:
    """Run the probes at once, and give `ok` or the fault for each. A probe raises if its part is down."""
    answers = {name: detached.start(_state, probe) for name, probe in probes.items()}
    deadline = time.monotonic() + PROBE_SECONDS
    while time.monotonic() < deadline and not all(answer.done() for answer in answers.values()):
        await anyio.sleep(_POLL_SECONDS)
    silent = f"not answering (no reply in {PROBE_SECONDS} s)"
    return {name: answer.result() if answer.done() else silent for name, answer in answers.items()}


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
