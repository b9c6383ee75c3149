"""Send the outbox's webhooks, so that no receiver and no project holds up another."""

import asyncio
import logging
import socket
import ssl
from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from fastapi.concurrency import run_in_threadpool

from genesift.schemas.problems import InvalidInput
from genesift.schemas.records import DeliveryAttempt
from genesift.schemas.settings import Settings
from genesift.service import detached
from genesift.service.line import Line
from genesift.service.webhooks.messages import allowed_url, signed
from genesift.store import outbox
from genesift.store.database import Database

log = logging.getLogger(__name__)

# How many may be under way. Each takes a socket and no thread. A receiver is a project's host and port.
_MOST_IN_ALL = 128
_MOST_FOR_PROJECT = 32
_MOST_FOR_RECEIVER = 8

_POLL_SECONDS = 0.25
# To record an attempt, before another server may take the message.
_SETTLING_SECONDS = 10
# For attempts that are under way when the server stops. The rest are made again after the next start.
_PARTING_SECONDS = 2


def trusted_authorities(settings: Settings) -> ssl.SSLContext:
    """Give the usual certificate authorities and the operator's own. Raises `OSError` for a bad file."""
    context = httpx.create_ssl_context()
    if settings.webhook_ca_file:
        try:
            context.load_verify_locations(settings.webhook_ca_file)
        except OSError as error:
            raise OSError(f"GENESIFT_WEBHOOK_CA_FILE is no readable file of certificates: {error}") from None
    return context


def next_in_turn(due: Sequence[outbox.Due], under_way: Collection[outbox.Due]) -> list[outbox.Due]:
    """Choose which of the due messages, given oldest first, to start now."""
    line = Line[outbox.Due](Counter(each.project_id for each in under_way))
    by_receiver = Counter(each.receiver for each in under_way)
    for message in due:
        if by_receiver[message.receiver] < _MOST_FOR_RECEIVER:
            by_receiver[message.receiver] += 1
            line.join(message.project_id, message)
    return line.start(_MOST_IN_ALL, _MOST_FOR_PROJECT)


class Sender:
    """Works the outbox off on the server's event loop."""

    def __init__(self, database: Database, settings: Settings, authorities: ssl.SSLContext) -> None:
        self._database = database
        self._settings = settings
        self._authorities = authorities
        self._under_way: dict[asyncio.Task[None], outbox.Due] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Send for as long as the block lasts. Leaving it waits for no slow receiver."""
        # httpx takes no resolver, and asks the loop. Nothing else on the server's loop looks names up.
        asyncio.get_running_loop().getaddrinfo = _look_up  # type: ignore[method-assign]
        polling = asyncio.create_task(self._poll())
        try:
            yield
        finally:
            polling.cancel()
            if self._under_way:
                _, unfinished = await asyncio.wait(self._under_way, timeout=_PARTING_SECONDS)
                for task in unfinished:
                    task.cancel()

    async def _poll(self) -> None:
        is_failing = False
        while True:
            try:
                await self._start_due()
                is_failing = False
            except Exception as error:
                if not is_failing:
                    log.warning("Cannot send webhooks, and will keep trying: %s", type(error).__name__)
                is_failing = True
            await asyncio.sleep(_POLL_SECONDS)

    async def _start_due(self) -> None:
        for due, message in await run_in_threadpool(self._take, list(self._under_way.values())):
            task = asyncio.create_task(self._send(message))
            self._under_way[task] = due
            task.add_done_callback(self._under_way.pop)

    def _take(self, under_way: list[outbox.Due]) -> list[tuple[outbox.Due, outbox.Message]]:
        chosen = {due.id: due for due in next_in_turn(outbox.list_due(self._database), under_way)}
        lease_seconds = self._settings.webhook_seconds + _SETTLING_SECONDS
        messages = outbox.take(self._database, chosen, lease_seconds) if chosen else []
        return [(chosen[message.id], message) for message in messages]

    async def _send(self, message: outbox.Message) -> None:
        attempt = DeliveryAttempt(at=datetime.now(UTC), status=None)
        asked_pause = 0.0
        try:
            async with asyncio.timeout(self._settings.webhook_seconds):
                reply = await self._post(message)
            attempt.status = reply.status_code
            asked_pause = _retry_after(reply)
        except TimeoutError:
            attempt.error = f"No whole answer within the limit of {self._settings.webhook_seconds:g} s"
        except (httpx.HTTPError, OSError, InvalidInput) as error:
            attempt.error = f"{type(error).__name__}: {error}"[:300]
        try:
            await run_in_threadpool(outbox.settle, self._database, message, attempt, asked_pause)
        except Exception as error:
            log.warning("Cannot record a webhook, which will be sent again: %s", type(error).__name__)
        log.info("Sent a webhook.", extra={"fields": {"job_id": message.job.id, "status": attempt.status}})

    async def _post(self, message: outbox.Message) -> httpx.Response:
        url = allowed_url(message.url, self._settings)
        headers, body = signed(message)
        # With a transport given, no proxy is taken from the environment. The reply's body is never read.
        transport = httpx.AsyncHTTPTransport(verify=self._authorities)
        async with (
            httpx.AsyncClient(transport=transport, timeout=None, follow_redirects=False) as client,
            client.stream("POST", url, content=body, headers=headers) as reply,
        ):
            return reply


async def _look_up(
    host: bytes | str | None,
    port: bytes | str | int | None,
    *,
    family: int = 0,
    type: int = 0,
    proto: int = 0,
    flags: int = 0,
) -> Any:
    """The loop's own `getaddrinfo` has a few threads for all hosts, and one slow name can take them all."""
    lookup = detached.start(socket.getaddrinfo, host, port, family, type, proto, flags)
    return await asyncio.wrap_future(lookup)


def _retry_after(reply: httpx.Response) -> float:
    """The seconds that the receiver asks us to wait, as a number or a date. It is 0 if it asks for none."""
    asked = reply.headers.get("retry-after", "").strip()
    try:
        if asked.isdecimal():
            return float(asked)
        date = parsedate_to_datetime(asked)
        return (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return 0.0
