"""Units of work, leased from SQL. Whoever changes more than a lease locks the job's row first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, insert, select, update

from genesift.schemas.jobs import ACTIVE_STATES, JobInfo, JobState
from genesift.store import trash, turns
from genesift.store.database import Database
from genesift.store.files import drafts_folder, job_folder, models_folder
from genesift.store.tables import datasets, jobs, models, new_id, results, units, webhooks

Json = dict[str, Any]

_UNIT_PROGRESS = func.coalesce(func.sum(units.c.share * units.c.progress), 0.0)
JOB_PROGRESS = select(_UNIT_PROGRESS).where(units.c.job_id == jobs.c.id).scalar_subquery()
_IS_OPEN = units.c.state == "open"
_WAITING = select(func.max(units.c.waiting)).where(units.c.job_id == jobs.c.id, _IS_OPEN).scalar_subquery()
JOBS = select(
    *(jobs.c[name] for name in JobInfo.model_fields if name not in ("progress", "waiting")),
    func.coalesce(jobs.c.progress, JOB_PROGRESS).label("progress"),
    _WAITING.label("waiting"),
)
# About what it takes to plan a stage.
_ADVANCE_SECONDS = 0.1
# Preparing many more rows at once would leave the transaction idle for so long that it looked frozen.
_ROWS_AT_ONCE = 1000
# The rest stands for assembling the result.
_SHARE_OF_UNITS = 0.999
_UNTRIED = {
    "state": "open",
    "progress": 0.0,
    "attempt": 0,
    "unfinished": 0,
    "failures": 0,
    "leased_until": 0.0,
}


class Planned(NamedTuple):
    task: Json
    estimated_seconds: float


class Stage(NamedTuple):
    units: Sequence[Planned]
    # What later stages are expected to take, for which a share of the progress is kept back.
    later_seconds: float = 0


@dataclass(frozen=True)
class Claim:
    """A worker's hold on a unit. It is good for as long as nobody else has claimed the unit since."""

    id: int
    job_id: str
    project_id: str
    task: Json | None
    attempt: int
    # This claim included.
    unfinished: int
    failures: int
    turn: float
    # The estimate of how long the unit takes.
    seconds: float
    share: float
    # By the database's clock.
    claimed_at: float


class Settled(NamedTuple):
    task: Json
    output: Json | None
    error: str | None


class JobRecord(NamedTuple):
    spec: Json
    dataset_name: str
    running_seconds: float | None


class Backlog(NamedTuple):
    has_open: bool
    has_ready: bool
    has_leased: bool


class LeaseLost(Exception):
    """The job was cancelled, or the unit now belongs to another worker."""


class Queue:
    """What workers do with units. A method that commits a claim raises `LeaseLost` if it is stale."""

    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._is_ready = _IS_OPEN & (units.c.leased_until <= database.now)
        self._lease_end = database.now + lease_seconds

    def backlog(self) -> Backlog:
        """Say whether any unit is unfinished, any can be claimed, and any is held."""
        conditions = (_IS_OPEN, self._is_ready, _IS_OPEN & ~self._is_ready)
        query = select(*(exists().where(each) for each in conditions))
        with self._database.reading() as connection:
            return Backlog._make(connection.execute(query).one())

    def end_stalled_writers(self) -> None:
        """Free the rows that a frozen worker has locked, where the database can."""
        self._database.end_stalled_writers()

    def claim(self) -> Claim | None:
        """Lease the unit whose turn it is, if any is ready."""
        with self._database.writing() as connection:
            for project_id in turns.waiting_projects(connection, self._is_ready):
                if claim := self._claim_for(connection, project_id):
                    turns.take_turn(connection, project_id, claim.turn)
                    return claim
        return None

    def renew(self, claim: Claim, progress: float, waiting: str | None = None) -> bool:
        """Whether the claim is still good. The job shows `waiting` as the reason why it is not moving."""
        # Progress never goes back, even when the unit starts over.
        furthest = turns.larger(units.c.progress, progress)
        values = {"leased_until": self._lease_end, "progress": furthest, "waiting": waiting}
        renewal = update(units).where(_held(claim)).values(values)
        with self._database.writing() as connection:
            return connection.execute(renewal).rowcount == 1

    def job(self, job_id: str) -> JobRecord:
        """Give what a worker needs to know of a job."""
        query = select(jobs.c.spec, datasets.c.name, self._database.now - jobs.c.started_at)
        query = query.where(jobs.c.id == job_id, jobs.c.dataset_id == datasets.c.id)
        with self._database.reading() as connection:
            return JobRecord(*connection.execute(query).one())

    def reading(self, dataset_id: str) -> Json:
        """Give how a data set was read, as the fields of a `Reading`."""
        with self._database.reading() as connection:
            return dict(connection.execute(select(datasets.c.reading).filter_by(id=dataset_id)).scalar_one())

    def settled(self, job_id: str, states: Sequence[str] = ("done", "failed")) -> list[Settled]:
        """List a job's units that are in one of these states, in the order of their planning."""
        query = select(units.c.task, units.c.output, units.c.error).order_by(units.c.id)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(units.c.job_id == job_id, units.c.state.in_(states)))
            return [Settled(*row) for row in rows]

    def complete(self, claim: Claim, output: Json) -> None:
        """Store a unit's output."""
        self._settle(claim, state="done", progress=1.0, output=output)

    def release(self, claim: Claim, has_failed: bool = False) -> None:
        """Hand the unit back, to be claimed at once."""
        self._hand_back(claim, leased_until=0.0, failures=claim.failures + has_failed)

    def postpone(self, claim: Claim, cause: str, seconds: float) -> None:
        """Hand the unit back for a while, after a transient fault. Its job shows the cause meanwhile."""
        self._hand_back(claim, leased_until=self._database.now + seconds, waiting=cause)

    def give_up(self, claim: Claim, cause: str) -> None:
        """Mark a unit as failed for good, which fails its pipelines."""
        self._settle(claim, state="failed", progress=1.0, error=cause)

    def replace(self, claim: Claim, tasks: Sequence[Json]) -> None:
        """Put one unit for each task in place of this one."""
        with self._holding(claim) as connection:
            progress = connection.scalar(delete(units).where(_held(claim)).returning(units.c.progress))
            part = {
                "job_id": claim.job_id,
                "project_id": claim.project_id,
                "turn": claim.turn,
                "seconds": claim.seconds / len(tasks),
                "share": claim.share / len(tasks),
                "progress": progress,
            }
            connection.execute(insert(units), [_UNTRIED | part | {"task": task} for task in tasks])

    def start_stage(self, claim: Claim, stage: Stage) -> None:
        """Put the units of the job's next stage in place of its advance unit."""
        total = sum(unit.estimated_seconds for unit in stage.units) + stage.later_seconds
        shared_out = select(func.sum(units.c.share)).filter_by(job_id=claim.job_id)
        started = func.coalesce(jobs.c.started_at, self._database.now)
        common = _UNTRIED | {"job_id": claim.job_id, "project_id": claim.project_id}
        with self._holding(claim) as connection:
            share_left = max(0, _SHARE_OF_UNITS - connection.execute(shared_out).scalar_one())
            turn = turns.next_unit_turn(connection, claim.project_id, claim.job_id)
            connection.execute(delete(units).where(_held(claim)))
            for first in range(0, len(stage.units), _ROWS_AT_ONCE):
                rows = []
                for task, seconds in stage.units[first : first + _ROWS_AT_ONCE]:
                    share = share_left * seconds / total
                    rows.append(common | {"task": task, "turn": turn, "seconds": seconds, "share": share})
                    turn += seconds
                connection.execute(insert(units), rows)
            connection.execute(
                update(jobs).filter_by(id=claim.job_id).values(state="running", started_at=started)
            )

    def succeed(self, claim: Claim, result_json: str, model_ids: Sequence[str]) -> None:
        """End a job with its result and its models."""
        owner = {"job_id": claim.job_id, "project_id": claim.project_id}
        with self._holding(claim) as connection:
            connection.execute(insert(results).values(body=result_json, **owner))
            for model_id in model_ids:
                connection.execute(
                    insert(models).values(id=model_id, pinned=False, created_at=self._database.now, **owner)
                )
            end_job(connection, claim.job_id, "succeeded", self._database.now)

    def fail_job(self, claim: Claim, cause: str) -> None:
        """End a job with the cause of its failure."""
        with self._holding(claim) as connection:
            end_job(connection, claim.job_id, "failed", self._database.now, cause)

    def _claim_for(self, connection: Connection, project_id: str) -> Claim | None:
        ready = select(units.c.id).where(self._is_ready, units.c.project_id == project_id)
        first = ready.order_by(units.c.turn, units.c.id).limit(1).with_for_update(skip_locked=True)
        columns = [units.c[name] for name in Claim.__dataclass_fields__ if name != "claimed_at"]
        claiming = (
            update(units)
            .where(units.c.id == first.correlate(None).scalar_subquery())
            .values(
                attempt=units.c.attempt + 1,
                unfinished=units.c.unfinished + 1,
                leased_until=self._lease_end,
                waiting=None,
            )
            .returning(*columns, self._database.now)
        )
        row = connection.execute(claiming).first()
        return None if row is None else Claim(*row)

    def _hand_back(self, claim: Claim, **values: Any) -> None:
        # The new attempt number keeps a late renewal from leasing the unit again.
        self._settle(claim, attempt=claim.attempt + 1, unfinished=claim.unfinished - 1, **values)

    def _settle(self, claim: Claim, **values: Any) -> None:
        with self._holding(claim) as connection:
            connection.execute(update(units).where(_held(claim)).values(**values))
            if not connection.scalar(select(exists().where(units.c.job_id == claim.job_id, _IS_OPEN))):
                add_advance(connection, claim.project_id, claim.job_id)

    @contextmanager
    def _holding(self, claim: Claim) -> Iterator[Connection]:
        with self._database.writing() as connection:
            lock_active_job(connection, claim.job_id)
            if not connection.scalar(select(units.c.id).where(_held(claim)).with_for_update()):
                raise LeaseLost
            yield connection
            turns.charge(connection, claim.project_id, self._database.now - claim.claimed_at)


def job_info(row: Row[*tuple[Any, ...]]) -> JobInfo:
    """Turn a row of the query `JOBS` into what a caller sees."""
    return JobInfo.model_validate(row._mapping)


def add_advance(connection: Connection, project_id: str, job_id: str) -> None:
    """Queue the unit that plans a job's next stage or assembles its result."""
    turn = turns.next_unit_turn(connection, project_id, job_id)
    row = {"project_id": project_id, "job_id": job_id, "turn": turn, "seconds": _ADVANCE_SECONDS, "share": 0}
    connection.execute(insert(units).values(_UNTRIED | row))


def restart_jobs(connection: Connection) -> None:
    """Make every job that has not ended start from its beginning."""
    connection.execute(delete(units))
    active = select(jobs.c.project_id, jobs.c.id).where(jobs.c.state.in_(ACTIVE_STATES))
    for project_id, job_id in connection.execute(active.order_by(jobs.c.created_at)).all():
        add_advance(connection, project_id, job_id)


def lock_active_job(connection: Connection, job_id: str) -> bool:
    """Whether the job has yet to end."""
    return connection.scalar(select(jobs.c.state).filter_by(id=job_id).with_for_update()) in ACTIVE_STATES


def end_job(
    connection: Connection, job_id: str, state: JobState, now: ColumnElement[float], error: str | None = None
) -> None:
    """End a job whose row is locked: drop its units, discard its spare files, and queue its webhook."""
    progress = 1.0 if state == "succeeded" else JOB_PROGRESS
    connection.execute(
        update(jobs).filter_by(id=job_id).values(state=state, error=error, progress=progress, finished_at=now)
    )
    connection.execute(delete(units).filter_by(job_id=job_id))
    trash.discard(
        connection,
        [drafts_folder(job_id)] if state == "succeeded" else [job_folder(job_id), models_folder(job_id)],
    )
    project_id, spec = connection.execute(select(jobs.c.project_id, jobs.c.spec).filter_by(id=job_id)).one()
    if url := spec.get("webhook_url"):
        message = {
            "id": new_id("msg"),
            "project_id": project_id,
            "job_id": job_id,
            "url": url,
            "attempts": [],
        }
        connection.execute(insert(webhooks).values(state="pending", created_at=now, due_at=now, **message))


def _held(claim: Claim) -> ColumnElement[bool]:
    return (units.c.id == claim.id) & (units.c.attempt == claim.attempt) & _IS_OPEN
