"""Webhooks that are still to be sent. A row is written in the transaction that ends its job."""

from collections.abc import Collection
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import select, update

from genesift.schemas.jobs import JobInfo
from genesift.schemas.records import DeliveryAttempt
from genesift.store import queue
from genesift.store.database import Database
from genesift.store.tables import jobs, projects, webhooks

# After each failure in turn, so for about two days.
RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 3600, 7200, 18_000, 36_000, 50_000, 60_000)
# The most that a receiver can ask us to wait.
_LONGEST_PAUSE_SECONDS = 24 * 3600


class Due(NamedTuple):
    """A webhook whose time has come."""

    id: str
    project_id: str
    url: str
    due_at: float

    @property
    def receiver(self) -> tuple[str, str]:
        """The project, and the URL's host with its port."""
        return self.project_id, urlsplit(self.url).netloc.lower()


class Message(NamedTuple):
    """All that an attempt needs."""

    id: str
    url: str
    secret: str
    job: JobInfo
    attempts: list[DeliveryAttempt]


def list_due(database: Database) -> list[Due]:
    """Give the webhooks that should be sent now, oldest first."""
    query = select(*(webhooks.c[name] for name in Due._fields)).where(webhooks.c.due_at <= database.now)
    with database.reading() as connection:
        return [Due(*row) for row in connection.execute(query.order_by(webhooks.c.due_at))]


def take(database: Database, ids: Collection[str], lease_seconds: float) -> list[Message]:
    """Lease those of these webhooks that no other server has taken. Unless settled, they come due again."""
    due = select(webhooks.c.id).where(webhooks.c.id.in_(ids), webhooks.c.due_at <= database.now)
    with database.writing() as connection:
        taking = update(webhooks).where(
            webhooks.c.id.in_(due.with_for_update(skip_locked=True).correlate(None))
        )
        rows = connection.execute(
            taking.values(due_at=database.now + lease_seconds).returning(webhooks)
        ).all()
        return [
            Message(
                row.id,
                row.url,
                connection.execute(
                    select(projects.c.webhook_secret).filter_by(id=row.project_id)
                ).scalar_one(),
                queue.job_info(connection.execute(queue.JOBS.where(jobs.c.id == row.job_id)).one()),
                [DeliveryAttempt(**attempt) for attempt in row.attempts],
            )
            for row in rows
        ]


def settle(database: Database, message: Message, attempt: DeliveryAttempt, asked_pause: float) -> None:
    """Record an attempt, and set the time of the next: no sooner than in `asked_pause` seconds."""
    earlier_tries = len(message.attempts)
    due_at = None
    if attempt.status is not None and 200 <= attempt.status < 300:
        state = "delivered"
    elif attempt.status == HTTPStatus.GONE or earlier_tries >= len(RETRY_SECONDS):
        state = "failed"
    else:
        state = "pending"
        due_at = database.now + max(RETRY_SECONDS[earlier_tries], min(asked_pause, _LONGEST_PAUSE_SECONDS))
    attempts = [each.model_dump(mode="json") for each in (*message.attempts, attempt)]
    with database.writing() as connection:
        connection.execute(
            update(webhooks).filter_by(id=message.id).values(state=state, attempts=attempts, due_at=due_at)
        )
