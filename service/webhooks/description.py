"""The webhook as OpenAPI describes it: a call that the server makes, and that no one here serves."""

from typing import Annotated

from fastapi import APIRouter, Header, Response

from genesift.schemas.records import WebhookEvent

router = APIRouter(tags=["records"])

_ANSWERS: dict[int | str, dict[str, str]] = {
    "2XX": {"description": "The webhook is delivered."},
    410: {"description": "No more attempts are made."},
    "default": {"description": "It is sent again, and no sooner than a header `Retry-After` asks."},
}


@router.post(
    "job_ended",
    operation_id="job_ended",
    response_class=Response,
    response_description="The webhook is delivered.",
    responses=_ANSWERS,
    openapi_extra={"security": []},
)
def job_ended(
    event: WebhookEvent,
    webhook_id: Annotated[str, Header(description="The same in every attempt.")],
    webhook_timestamp: Annotated[int, Header(description="Of this attempt, in seconds since 1970.")],
    webhook_signature: Annotated[str, Header(description="As Standard Webhooks specifies.")],
) -> None:
    """Sent to a spec's `webhook_url` when its job ends, and signed with the project's secret."""
