"""Counts over all projects, for the operator."""

from typing import get_args

from sqlalchemy import func, select

from genesift.schemas.jobs import JobState
from genesift.store import trash
from genesift.store.database import Database
from genesift.store.tables import jobs, units, webhooks

_STATES = {
    jobs: get_args(JobState),
    units: ("open", "done", "failed"),
    webhooks: ("pending", "delivered", "failed"),
}


def counts(database: Database) -> dict[tuple[str, str], int]:
    """Count the rows by table and state, and the files that could not be removed."""
    found = {(table.name, state): 0 for table, states in _STATES.items() for state in states}
    with database.reading() as connection:
        for table in _STATES:
            for state, count in connection.execute(
                select(table.c.state, func.count()).group_by(table.c.state)
            ):
                found[table.name, state] = count
        found["trash", "failed"] = trash.count_stuck(connection)
    return found
