"""Where a webhook may go, and how it is signed, which is as Standard Webhooks specifies."""

import base64
import hmac
import time

import httpx

from genesift.schemas.problems import InvalidInput
from genesift.schemas.records import WebhookEvent
from genesift.schemas.settings import Settings
from genesift.store import outbox


def allowed_url(text: str, settings: Settings) -> httpx.URL:
    """Parsed by the library that will send to it, so the host that is checked is the one that is called."""
    try:
        url = httpx.URL(text)
        host = url.raw_host.decode()
    except (httpx.InvalidURL, ValueError):
        raise InvalidInput("webhook_url", "This is no URL") from None
    if url.port is not None and not 0 < url.port < 2**16:
        raise InvalidInput("webhook_url", "Its port must be from 1 to 65535")
    if url.userinfo:
        raise InvalidInput(
            "webhook_url",
            "It must hold no password, since every key can read it. Check the signature instead",
        )
    port = url.port or (443 if url.scheme == "https" else 80)
    if not settings.allows_webhook(host, port):
        message = f"The operator has not allowed {host!r}, port {port}, in GENESIFT_WEBHOOK_HOSTS"
        raise InvalidInput("webhook_url", message)
    return url


def signed(message: outbox.Message) -> tuple[dict[str, str], bytes]:
    """Give the headers and the body of an attempt that is made now."""
    job = message.job
    event = WebhookEvent(type=f"job.{job.state}", timestamp=job.finished_at, data=job)
    body = event.model_dump_json().encode()
    timestamp = str(int(time.time()))
    key = base64.b64decode(message.secret.removeprefix("whsec_"))
    digest = hmac.digest(key, f"{message.id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
    return headers, body
