"""One query at a time for all event streams, however many are open."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field

from fastapi.concurrency import run_in_threadpool

from genesift.schemas.jobs import JobInfo
from genesift.store.database import Database
from genesift.store.following import read_jobs

log = logging.getLogger(__name__)

# The pause between two queries grows with the number of jobs that are read.
_SHORTEST_PAUSE_SECONDS = 0.1
_PAUSE_SECONDS_PER_JOB = 0.005
_LONGEST_PAUSE_SECONDS = 1.0


@dataclass(eq=False)
class _Follower:
    job_id: str
    # None once there is nothing more to follow.
    latest: JobInfo | None = None
    has_news: asyncio.Event = field(default_factory=asyncio.Event)


class JobFeed:
    """Reads all followed jobs together, and wakes only the streams whose job has changed."""

    def __init__(self, database: Database, is_stopping: Callable[[], bool]) -> None:
        self._database = database
        self._is_stopping = is_stopping
        self._followers: set[_Follower] = set()

    async def follow(self, job_id: str) -> AsyncGenerator[JobInfo]:
        """Give the job at its next reading and at each change. A slow reader skips to the latest.

        It ends if the job is deleted, the database fails or the server stops. The caller learns which of
        these it was when it asks again.
        """
        follower = _Follower(job_id)
        self._followers.add(follower)
        try:
            while True:
                await follower.has_news.wait()
                follower.has_news.clear()
                if follower.latest is None:
                    return
                yield follower.latest
        finally:
            self._followers.remove(follower)

    async def run(self, as_shown: Callable[[JobInfo], JobInfo]) -> None:
        """Feed the followers until cancelled. `as_shown` adds to a job what only the server knows."""
        while True:
            # One that joins during the query waits for the next, since this one may be older than it.
            followers = list(self._followers)
            stored = await self._read({follower.job_id for follower in followers})
            jobs = {job_id: as_shown(job) for job_id, job in stored.items()}
            for follower in followers:
                job = jobs.get(follower.job_id)
                if job is None or job != follower.latest:
                    follower.latest = job
                    follower.has_news.set()
            pause = max(_SHORTEST_PAUSE_SECONDS, _PAUSE_SECONDS_PER_JOB * len(jobs))
            await asyncio.sleep(min(pause, _LONGEST_PAUSE_SECONDS))

    async def _read(self, job_ids: set[str]) -> dict[str, JobInfo]:
        if not job_ids or self._is_stopping():
            return {}
        try:
            return await run_in_threadpool(read_jobs, self._database, job_ids)
        except Exception as error:
            log.warning("Cannot read the jobs of event streams: %s", type(error).__name__)
            return {}
