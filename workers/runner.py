"""Claim a unit, compute it and commit it. Local and Celery workers both run this and nothing else."""

import logging
import time
from collections.abc import Callable
from functools import partial

from sqlalchemy.exc import SQLAlchemyError
from threadpoolctl import threadpool_limits

from genesift.algorithms import progress
from genesift.schemas.datasets import Reading
from genesift.schemas.logs import logging_for
from genesift.schemas.settings import Settings
from genesift.schemas.spec import JobSpec
from genesift.schemas.wording import printable
from genesift.store.database import Database, NewerData
from genesift.store.faults import FileLost, describe, is_transient
from genesift.store.files import FileStore
from genesift.store.queue import Claim, LeaseLost, Queue
from genesift.workers.assembly import assemble
from genesift.workers.fitting import run_task
from genesift.workers.lease import Lease
from genesift.workers.planning import first_stage, next_stage
from genesift.workers.study import Study
from genesift.workers.tasks import Gathered, Output, Task

log = logging.getLogger(__name__)

# A recorded failure will most likely come again. A lost lease is more often a restart than the unit's fault.
TRIES_AFTER_FAILURE = 2
_KEPT_STUDIES = 8
_KEPT_BYTES = 1 << 29
# After a fault of the database or the store, for which both the unit and its worker rest.
_PAUSE_SECONDS = 1.0


class Runner:
    """One worker process's loop. `is_stopping` says whether it should hand its unit back and end."""

    def __init__(self, settings: Settings, is_stopping: Callable[[], bool]) -> None:
        self._settings = settings
        self._is_stopping = is_stopping
        self._files = FileStore(settings)
        self._database = Database(settings)
        self._queue = Queue(self._database, settings.lease_seconds)
        self._studies: dict[str, Study] = {}
        self._resting_until = 0.0
        self._last_fault: str | None = None

    def drain(self) -> None:
        """Run units until none is ready, or the worker is told to stop."""
        try:
            if self._database.is_current():
                # Workers are the parallelism, and more threads could change the last digits.
                with threadpool_limits(1):
                    while not self._is_stopping() and self.run_next():
                        pass
        except (SQLAlchemyError, NewerData) as error:
            self._note_fault(error)
            time.sleep(_PAUSE_SECONDS)

    def run_next(self) -> bool:
        """Whether there was a unit to run."""
        time.sleep(max(0, self._resting_until - time.monotonic()))
        claim = self._queue.claim()
        if claim is None:
            return False
        with logging_for(job_id=claim.job_id):
            try:
                self._attempt(claim)
            except LeaseLost:
                log.info("Unit %s was cancelled, handed back or taken over.", claim.id)
        return True

    def _attempt(self, claim: Claim) -> None:
        if claim.unfinished > (deaths := self._settings.max_worker_deaths):
            self._record_failure(
                claim, f"Its worker died {deaths} times, perhaps for lack of memory.", is_final=True
            )
            return
        try:
            with (
                Lease(
                    self._queue,
                    claim,
                    self._settings,
                    partial(self._record_failure, claim),
                    self._is_stopping,
                ) as lease,
                progress.listening(lease.report),
            ):
                # Apart, so that what was computed waits for the database and is not computed again.
                commit = self._work_on(claim)
                lease.patiently(commit)
        except LeaseLost:
            raise
        except Exception as error:
            self._record_failure(claim, _cause(error))
            log.exception("Unit %s failed.", claim.id)

    def _work_on(self, claim: Claim) -> Callable[[], None]:
        """Do a unit's work, and give the call that commits it."""
        try:
            commit = self._advance(claim) if claim.task is None else self._compute(claim)
        except Exception as error:
            if not is_transient(error):
                raise
            # The fault may be this host's alone, so the unit goes back for any worker to take.
            self._note_fault(error)
            self._resting_until = time.monotonic() + _PAUSE_SECONDS
            return partial(self._queue.postpone, claim, _cause(error), _PAUSE_SECONDS)
        self._last_fault = None
        return commit

    def _note_fault(self, error: Exception) -> None:
        """Log a fault of the database or the store once, and not at every try."""
        cause = _cause(error)
        if cause != self._last_fault:
            log.log(logging.WARNING if is_transient(error) else logging.ERROR, "Work is held up. %s", cause)
        self._last_fault = cause

    def _compute(self, claim: Claim) -> Callable[[], None]:
        task = Task(**claim.task or {})
        lost_causes = Gathered(self._queue.settled(claim.job_id, ["failed"])).errors
        task.pipelines = [index for index in task.pipelines if index not in lost_causes]
        output = run_task(self._study(claim.job_id), task, self._files) if task.pipelines else Output(fits=[])
        return partial(self._queue.complete, claim, output.model_dump(mode="json"))

    def _advance(self, claim: Claim) -> Callable[[], None]:
        study = self._study(claim.job_id)
        settled = self._queue.settled(claim.job_id)
        gathered = Gathered(settled)
        if len(gathered.errors) == len(study.pipelines):
            causes = (f"{each.name}: {gathered.errors[index]}" for index, each in enumerate(study.pipelines))
            return partial(self._queue.fail_job, claim, " ".join(causes))
        if stage := next_stage(study, gathered) if settled else first_stage(study):
            log.info("Starting a stage of %s units.", len(stage.units))
            return partial(self._queue.start_stage, claim, stage)
        result = assemble(study, gathered, self._files, self._queue.job(claim.job_id).running_seconds or 0.0)
        log.info("The result is assembled.")
        return partial(self._queue.succeed, claim, result.model_dump_json(), result.model_ids())

    def _record_failure(self, claim: Claim, cause: str, is_final: bool = False) -> None:
        task = None if claim.task is None else Task(**claim.task)
        if task and len(task.pipelines) > 1:  # Apart, only the pipeline at fault fails.
            self._queue.replace(
                claim, [task.model_dump() | {"pipelines": [index]} for index in task.pipelines]
            )
        elif claim.failures + 1 < TRIES_AFTER_FAILURE and not is_final:
            self._queue.release(claim, has_failed=True)
        elif task:
            self._queue.give_up(claim, cause)
        else:
            self._queue.fail_job(claim, cause)

    def _study(self, job_id: str) -> Study:
        """Jobs take turns, so several are kept, the latest used last, while their matrices are small."""
        if job_id not in self._studies:
            while (
                len(self._studies) >= _KEPT_STUDIES
                or sum(each.data.X.nbytes for each in self._studies.values()) > _KEPT_BYTES
            ):
                del self._studies[next(iter(self._studies))]
            self._studies[job_id] = self._load_study(job_id)
        self._studies[job_id] = self._studies.pop(job_id)
        return self._studies[job_id]

    def _load_study(self, job_id: str) -> Study:
        job = self._queue.job(job_id)
        spec = JobSpec(**job.spec)
        test = Reading(**self._queue.reading(spec.test_dataset_id)) if spec.test_dataset_id else None
        return Study.of(
            job_id, spec, Reading(**self._queue.reading(spec.dataset_id)), self._files, test, job.dataset_name
        )


def _cause(error: Exception) -> str:
    """For the job's owner, so with no path of the server."""
    if isinstance(error, FileLost):
        return "A data set or an earlier job that it needs has been deleted, or its files are lost."
    if cause := describe(error):
        return cause
    return printable(f"{type(error).__name__}: {getattr(error, 'strerror', None) or error}")
