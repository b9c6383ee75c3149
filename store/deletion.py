"""Delete objects with all that was derived from them, on request or by age."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, exists, select, update
from sqlalchemy import delete as delete_from

from genesift.schemas.jobs import ACTIVE_STATES
from genesift.schemas.wording import listing
from genesift.store import tables, trash
from genesift.store.database import Database
from genesift.store.files import dataset_folder, job_folder, model_file, models_folder
from genesift.store.scope import Conflict, log
from genesift.store.tables import datasets, jobs, models, predictions

_AT_ONCE = 500


@dataclass(frozen=True)
class Doomed:
    datasets: Sequence[str] = ()
    jobs: Sequence[str] = ()
    models: Sequence[str] = ()
    predictions: Sequence[str] = ()


def delete(
    connection: Connection, project_id: str, key_id: str | None, doomed: Doomed, force: bool
) -> list[str]:
    """Delete the objects' rows and those derived from them, and list the paths that are now trash.

    Each level is locked before the next is looked up, so nothing can be added beneath it meanwhile.
    """

    def ids(table: Table, *links: tuple[str, Sequence[str]]) -> list[str]:
        queries = (
            select(table.c.id).where(each).order_by(table.c.id).with_for_update()
            for column, keys in links
            for each in _among(table, column, keys)
        )
        return list(dict.fromkeys(found for query in queries for found in connection.scalars(query)))

    data = newest = ids(datasets, ("id", doomed.datasets))
    while newest := ids(datasets, ("parent_id", newest)):
        data = newest + data
    runs = ids(jobs, ("id", doomed.jobs), ("dataset_id", data), ("test_dataset_id", data))
    fits = ids(models, ("id", doomed.models), ("job_id", runs))
    calls = ids(predictions, ("id", doomed.predictions), ("model_id", fits), ("dataset_id", data))
    pinned = [
        found
        for each in _among(models, "id", fits)
        for found in connection.scalars(select(models.c.id).where(each, models.c.pinned))
    ]
    if pinned and not force:
        raise Conflict(f"This would delete the pinned models {listing(pinned)}. Unpin them, or set force.")

    unfinished = [
        job
        for each in _among(jobs, "id", runs)
        for job in connection.scalars(select(jobs.c.id).where(each, jobs.c.state.in_(ACTIVE_STATES)))
    ]
    everything = [*data, *runs, *fits, *calls]
    for table, column, keys in (
        (predictions, "id", calls),
        (models, "id", fits),
        *((table, "job_id", runs) for table in (tables.results, tables.units, tables.webhooks)),
        (jobs, "id", runs),
        (datasets, "id", data),
        *((table, "object_id", everything) for table in (tables.tags, tables.idempotency_keys)),
    ):
        for condition in _among(table, column, keys):
            connection.execute(delete_from(table).where(condition))
    paths = [*map(dataset_folder, data), *map(job_folder, runs), *map(model_file, fits)]
    paths += map(models_folder, unfinished)
    trash.discard(connection, paths)
    if everything:
        log(connection, project_id, key_id, "delete", everything)
    return paths


def age_out(database: Database, days: float) -> None:
    """What was last used before then. A model that is pinned or in use stays, without its job."""
    cutoff = time.time() - days * 86_400
    is_recent = predictions.c.created_at >= cutoff
    keeps_model = models.c.pinned | exists().where(is_recent, predictions.c.model_id == models.c.id)
    keeps_dataset = exists().where(
        jobs.c.finished_at.is_(None) | (jobs.c.finished_at >= cutoff), _is_on(datasets.c.id)
    ) | exists().where(is_recent, predictions.c.dataset_id == datasets.c.id)
    for table, conditions in ((datasets, [~keeps_dataset]), (models, [~keeps_model]), (predictions, [])):
        old = select(table.c.project_id, table.c.id).where(table.c.created_at < cutoff, *conditions)
        with database.reading() as connection:
            found = connection.execute(old).all()
        for project_id, object_id in found:
            with database.writing() as connection, suppress(Conflict):
                # Asked again under its lock, since a job may have been accepted meanwhile.
                connection.execute(select(table.c.id).filter_by(id=object_id).with_for_update())
                if connection.execute(old.where(table.c.id == object_id)).first():
                    own_jobs = select(jobs.c.id).where(_is_on(object_id))
                    connection.execute(
                        update(models).where(keeps_model, models.c.job_id.in_(own_jobs)).values(job_id=None)
                    )
                    connection.execute(update(datasets).filter_by(parent_id=object_id).values(parent_id=None))
                    delete(connection, project_id, None, Doomed(**{table.name: [object_id]}), force=False)


def _is_on(dataset_id: ColumnElement[str] | str) -> ColumnElement[bool]:
    return (jobs.c.dataset_id == dataset_id) | (jobs.c.test_dataset_id == dataset_id)


def _among(table: Table, column: str, keys: Sequence[str]) -> list[ColumnElement[bool]]:
    """In parts, since a statement takes only so many values."""
    return [table.c[column].in_(keys[start : start + _AT_ONCE]) for start in range(0, len(keys), _AT_ONCE)]
