"""One project's objects. Every request's queries go through here."""

from sqlalchemy import Connection, func, select, update

from genesift.schemas.datasets import DatasetInfo, Naming, Reading
from genesift.schemas.jobs import ACTIVE_STATES, JobInfo
from genesift.schemas.models import ModelEntry
from genesift.schemas.pages import Page, Paging, PredictionFilter
from genesift.schemas.predictions import PredictionInfo
from genesift.schemas.records import AuditEntry, Delivery
from genesift.schemas.spec import JobSpec
from genesift.store import deletion, queue, trash
from genesift.store.files import dataset_folder, model_file
from genesift.store.scope import AnyRow, Scope
from genesift.store.tables import (
    audit_log,
    datasets,
    jobs,
    models,
    new_id,
    predictions,
    projects,
    results,
    webhooks,
)

_PREDICTIONS = select(*(predictions.c[name] for name in PredictionInfo.model_fields))


class TooManyJobs(Exception):
    """The project has as many jobs that have not ended as it may."""


class Project(Scope):
    def add_dataset(
        self, dataset_id: str, naming: Naming, reading: Reading, parent_id: str | None = None
    ) -> DatasetInfo:
        row = {"id": dataset_id, "parent_id": parent_id, "reading": reading.model_dump()}
        with self._adding(
            datasets, "upload", row | naming.model_dump(include={"name", "external_id", "tags"})
        ) as connection:
            trash.keep(connection, dataset_folder(dataset_id))
        return self.dataset(dataset_id)

    def dataset(self, dataset_id: str) -> DatasetInfo:
        return _dataset_info(self._one(select(datasets), datasets, dataset_id, "data set"))

    def datasets(self, paging: Paging) -> Page[DatasetInfo]:
        return self._page(select(datasets), datasets, paging, _dataset_info)

    def add_job(self, spec: JobSpec) -> JobInfo:
        """Queue a job. Raises `TooManyJobs` if the project has no room for it."""
        job_id = new_id("job")
        row = spec.model_dump(include={"dataset_id", "test_dataset_id", "external_id", "tags"})
        row |= {"id": job_id, "spec": spec.model_dump(), "state": "queued"}
        own_project = select(projects.c.id).filter_by(id=self.caller.project_id)
        limit = self.database.settings.max_active_jobs
        with self._adding(jobs, "run", row) as connection:
            queue.add_advance(connection, self.caller.project_id, job_id)
            # Submissions count one after the other, so that each sees those before it.
            connection.execute(own_project.with_for_update(key_share=True))
            if self._count_active_jobs(connection) > limit:
                raise TooManyJobs(f"The project is at its limit of {limit:,} jobs that have not ended.")
        return self.job(job_id)

    def job(self, job_id: str) -> JobInfo:
        return queue.job_info(self._one(queue.JOBS, jobs, job_id, "job"))

    def jobs(self, paging: Paging) -> Page[JobInfo]:
        return self._page(queue.JOBS, jobs, paging, queue.job_info)

    def _count_active_jobs(self, connection: Connection) -> int:
        is_active = (jobs.c.project_id == self.caller.project_id) & jobs.c.state.in_(ACTIVE_STATES)
        return connection.execute(select(func.count()).where(is_active)).scalar_one()

    def cancel_job(self, job_id: str) -> JobInfo:
        """A job that has ended stays as it is."""
        self.job(job_id)
        with self.database.writing() as connection:
            if queue.lock_active_job(connection, job_id):
                queue.end_job(connection, job_id, "cancelled", self.database.now)
                self._log(connection, "cancel", job_id)
        return self.job(job_id)

    def result_json(self, job_id: str) -> str:
        return str(self._one(select(results.c.body), results, job_id, "result of the job").body)

    def add_model(self, model_id: str) -> ModelEntry:
        with self._adding(models, "upload", {"id": model_id, "pinned": False}) as connection:
            trash.keep(connection, model_file(model_id))
        return self.model(model_id)

    def model(self, model_id: str) -> ModelEntry:
        return ModelEntry.model_validate(self._one(select(models), models, model_id, "model")._mapping)

    def models(self, paging: Paging) -> Page[ModelEntry]:
        return self._page(select(models), models, paging, lambda row: ModelEntry.model_validate(row._mapping))

    def models_of(self, job_id: str) -> list[str]:
        with self.database.reading() as connection:
            return list(connection.scalars(select(models.c.id).filter_by(job_id=self.job(job_id).id)))

    def pin_model(self, model_id: str, pinned: bool) -> ModelEntry:
        self.model(model_id)
        with self.database.writing() as connection:
            connection.execute(update(models).filter_by(id=model_id).values(pinned=pinned))
            self._log(connection, "pin" if pinned else "unpin", model_id)
        return self.model(model_id)

    def add_predictions(self, info: PredictionInfo, body: str) -> str:
        row = {name: getattr(info, name) for name in PredictionInfo.model_fields}
        with self._adding(
            predictions, "predict", row | {"created_at": info.created_at.timestamp(), "body": body}
        ):
            return body

    def predictions_json(self, prediction_id: str) -> str:
        return str(self._one(select(predictions.c.body), predictions, prediction_id, "prediction").body)

    def prediction(self, prediction_id: str) -> PredictionInfo:
        """Without the calls."""
        return _prediction_info(self._one(_PREDICTIONS, predictions, prediction_id, "prediction"))

    def predictions(self, paging: PredictionFilter, model_id: str) -> Page[PredictionInfo]:
        query = _PREDICTIONS.filter_by(model_id=self.model(model_id).id)
        return self._page(query, predictions, paging, _prediction_info)

    def delete(self, doomed: deletion.Doomed, force: bool) -> list[str]:
        """Delete objects that are known to be this project's, and list the paths that are now trash."""
        with self.database.writing() as connection:
            return deletion.delete(connection, self.caller.project_id, self.caller.key_id, doomed, force)

    def audit_log(self, paging: Paging) -> Page[AuditEntry]:
        return self._page(
            select(audit_log), audit_log, paging, lambda row: AuditEntry.model_validate(row._mapping)
        )

    def deliveries(self, paging: Paging) -> Page[Delivery]:
        return self._page(
            select(webhooks), webhooks, paging, lambda row: Delivery.model_validate(row._mapping)
        )

    def webhook_secret(self) -> str:
        with self.database.reading() as connection:
            return str(
                connection.scalar(select(projects.c.webhook_secret).filter_by(id=self.caller.project_id))
            )


def _dataset_info(row: AnyRow) -> DatasetInfo:
    return DatasetInfo.model_validate({**row._mapping, **row.reading})


def _prediction_info(row: AnyRow) -> PredictionInfo:
    return PredictionInfo.model_validate(row._mapping)
