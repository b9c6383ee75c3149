"""Read many jobs at once, for the event streams that follow them."""

from collections.abc import Collection

from genesift.schemas.jobs import JobInfo
from genesift.store import queue
from genesift.store.database import Database
from genesift.store.tables import jobs


def read_jobs(database: Database, job_ids: Collection[str]) -> dict[str, JobInfo]:
    """Give the jobs that still exist, by id. The caller must have checked whose they are."""
    with database.reading() as connection:
        rows = connection.execute(queue.JOBS.where(jobs.c.id.in_(job_ids))).all()
    return {row.id: queue.job_info(row) for row in rows}
