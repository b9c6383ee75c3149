"""The SQL tables. Times are seconds since 1970. A change here needs a migration."""

import secrets
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(12)}"


def _owned(name: str, *parts: Column[Any] | Index) -> Table:
    """A table of a project's objects, which are listed newest first."""
    return Table(
        name,
        metadata,
        Column("id", Text, primary_key=True),
        _owner(),
        Column("created_at", Double, nullable=False),
        *parts,
        Index(f"{name}_by_age", "project_id", "created_at", "id"),
    )


def _owner(**options: Any) -> Column[str]:
    return Column("project_id", Text, ForeignKey("projects.id"), nullable=False, **options)


projects = Table(
    "projects",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("webhook_secret", Text, nullable=False),
    # See turns.py: the project's next turn, its last, and the latest that was served among its units.
    Column("turn", Double, nullable=False, server_default="0"),
    Column("served_turn", Double, nullable=False, server_default="0"),
    Column("served_unit_turn", Double, nullable=False, server_default="0"),
)

api_keys = _owned(
    "api_keys",
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("revoked_at", Double),
)

datasets = _owned(
    "datasets",
    Column("name", Text, nullable=False),
    Column("external_id", Text, index=True),
    Column("tags", JSON, nullable=False),
    Column("parent_id", Text, ForeignKey("datasets.id"), index=True),
    Column("reading", JSON, nullable=False),
)

jobs = _owned(
    "jobs",
    Column("dataset_id", Text, ForeignKey("datasets.id"), nullable=False, index=True),
    Column("test_dataset_id", Text, ForeignKey("datasets.id"), index=True),
    Column("external_id", Text, index=True),
    Column("tags", JSON, nullable=False),
    Column("spec", JSON, nullable=False),
    Column("state", Text, nullable=False),
    # Set when the job ends. Until then its units hold the progress.
    Column("progress", Double),
    Column("error", Text),
    Column("started_at", Double),
    Column("finished_at", Double),
    Index("jobs_by_state", "project_id", "state", "created_at", "id"),
)

# The objects' own tags again, so that a filter has an index.
tags = Table(
    "tags",
    metadata,
    Column("tag", Text, primary_key=True),
    Column("object_id", Text, primary_key=True, index=True),
)

# Only jobs that have not ended have units.
units = Table(
    "units",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("job_id", Text, ForeignKey("jobs.id"), nullable=False),
    _owner(),
    # Null for the unit that plans the job's next stage or assembles its result.
    Column("task", JSON(none_as_null=True)),
    # open, done or failed.
    Column("state", Text, nullable=False),
    # Of a project's units, that with the lowest turn runs first. The job's next turn is `seconds` later.
    Column("turn", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    # The unit's part of the job's progress, and how much of the unit is done.
    Column("share", Double, nullable=False),
    Column("progress", Double, nullable=False),
    Column("attempt", Integer, nullable=False),
    # Claims that ended with no word from their worker, and those that ended with a cause.
    Column("unfinished", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    # An open unit can be claimed from this time on.
    Column("leased_until", Double, nullable=False),
    Column("output", JSON(none_as_null=True)),
    Column("error", Text),
    # The transient fault for which the unit was last put off.
    Column("waiting", Text),
    Index("units_by_turn", "state", "project_id", "turn", "id"),
    Index("units_by_job", "job_id", "state"),
    # Else SQLite reuses ids, and a worker that lost a deleted unit could commit to a new one.
    sqlite_autoincrement=True,
)

results = Table(
    "results",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id"), primary_key=True),
    _owner(),
    Column("body", Text, nullable=False),
)

models = _owned(
    "models",
    Column("job_id", Text, ForeignKey("jobs.id"), index=True),
    Column("pinned", Boolean, nullable=False),
)

predictions = _owned(
    "predictions",
    Column("model_id", Text, ForeignKey("models.id"), nullable=False, index=True),
    Column("dataset_id", Text, ForeignKey("datasets.id"), index=True),
    Column("external_id", Text, index=True),
    Column("model_hash", Text, nullable=False),
    Column("input_hash", Text, nullable=False),
    Column("body", Text, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    _owner(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("object_id", Text, nullable=False, index=True),
)

webhooks = _owned(
    "webhooks",
    Column("job_id", Text, ForeignKey("jobs.id"), nullable=False, index=True),
    Column("url", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", JSON, nullable=False),
    # Null once there is nothing more to try.
    Column("due_at", Double, index=True),
)

# It outlives what it speaks of, and so has no keys to other tables.
audit_log = _owned(
    "audit_log",
    Column("key_id", Text),
    Column("action", Text, nullable=False),
    Column("object_id", Text, nullable=False, index=True),
)

# Files and folders to remove. A row is written before the files are, or with the deletion of their object.
trash = Table(
    "trash",
    metadata,
    Column("id", Text, primary_key=True),
    Column("path", Text, nullable=False, index=True),
    Column("due_at", Double, nullable=False, index=True),
    Column("failures", Integer, nullable=False, server_default="0"),
)
