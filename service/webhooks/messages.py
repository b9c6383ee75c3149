"""Tell a job's end to its webhook, signed as Standard Webhooks specifies."""

import base64
import hmac
import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime

import httpx

from genesift.schemas.problems import InvalidInput
from genesift.schemas.records import DeliveryAttempt, WebhookEvent
from genesift.schemas.settings import Settings
from genesift.store import outbox
from genesift.store.database import Database

log = logging.getLogger(__name__)

_AT_ONCE, _TIMEOUT_SECONDS = 8, 5


def allowed_url(text: str, settings: Settings) -> httpx.URL:
    """Parsed by the library that will send to it, so the host that is checked is the one that is called."""
    try:
        url = httpx.URL(text)
        host = url.raw_host.decode()
    except (httpx.InvalidURL, ValueError):
        raise InvalidInput("webhook_url", "This is no URL") from None
    if url.userinfo:
        raise InvalidInput(
            "webhook_url",
            "It must hold no password, since every key can read it. Check the signature instead",
        )
    if not settings.allows_webhook(host, url.port or (443 if url.scheme == "https" else 80)):
        raise InvalidInput("webhook_url", f"The operator has not allowed {host!r} in GENESIFT_WEBHOOK_HOSTS")
    return url


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


class Sender:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._threads, self._sending = ThreadPoolExecutor(_AT_ONCE), list[Future[None]]()

    def send_due(self) -> None:
        """A slow receiver holds up no other."""
        self._sending = [each for each in self._sending if not each.done()]
        for message in outbox.take_due(self._database, _AT_ONCE - len(self._sending)):
            self._sending.append(self._threads.submit(self._send, message))

    def close(self) -> None:
        self._threads.shutdown()

    def _send(self, message: outbox.Message) -> None:
        attempt = DeliveryAttempt(at=datetime.now(UTC), status=None)
        try:
            attempt.status = self._post(message)
        except (httpx.HTTPError, InvalidInput) as error:
            attempt.error = f"{type(error).__name__}: {error}"[:300]
        outbox.settle(self._database, message, attempt)
        log.info("Sent a webhook.", extra={"fields": {"job_id": message.job.id, "status": attempt.status}})

    def _post(self, message: outbox.Message) -> int:
        job, now = message.job, str(int(time.time()))
        body = (
            WebhookEvent(type=f"job.{job.state}", timestamp=job.finished_at, data=job)
            .model_dump_json()
            .encode()
        )
        headers = {
            "content-type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": now,
            "webhook-signature": signature(message.secret, message.id, now, body),
        }
        url = allowed_url(message.url, self._settings)
        # With a transport given, no proxy is taken from the environment. The reply's body is never read.
        with (
            httpx.Client(
                transport=httpx.HTTPTransport(), timeout=_TIMEOUT_SECONDS, follow_redirects=False
            ) as client,
            client.stream("POST", url, content=body, headers=headers) as reply,
        ):
            return reply.status_code
