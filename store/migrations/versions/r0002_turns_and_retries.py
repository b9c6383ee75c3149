"""Turns for projects, retries for the trash, and a caller's own id for predictions."""

from alembic import op
from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, Text, column, select, table, update

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("turn", "served_turn", "served_unit_turn"):
        op.add_column("projects", Column(name, Double, nullable=False, server_default="0"))
    op.add_column("trash", Column("failures", Integer, nullable=False, server_default="0"))
    op.add_column("predictions", Column("external_id", Text))
    op.create_index("ix_predictions_external_id", "predictions", ["external_id"])
    _restart_jobs_with_new_units()
    _turn_on_safeguards_of_waiting_jobs()


def _turn_on_safeguards_of_waiting_jobs() -> None:
    """Revision 0001 stored `false` where it found no such column, and `false` now turns the search off."""
    jobs = table("jobs", column("id"), column("state"), column("spec", JSON))
    waiting = select(jobs.c.id, jobs.c.spec).where(jobs.c.state.in_(["queued", "running"]))
    connection = op.get_bind()
    for job_id, spec in connection.execute(waiting).all():
        unset = {name: None for name in ("group_column", "batch_column") if spec.get(name) is False}
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(spec=spec | unset))


def _restart_jobs_with_new_units() -> None:
    """Jobs that are under way start again, since no result may mix the work of two versions."""
    op.execute("DELETE FROM units")
    op.drop_index("units_by_turn", "units")
    with op.batch_alter_table("units", table_kwargs={"sqlite_autoincrement": True}) as units:
        owner = ForeignKey("projects.id", name="units_project_id_fkey")
        units.add_column(Column("project_id", Text, owner, nullable=False))
        units.add_column(Column("seconds", Double, nullable=False))
        units.add_column(Column("waiting", Text))
    op.create_index("units_by_turn", "units", ["state", "project_id", "turn", "id"])
    op.execute(
        "INSERT INTO units (job_id, project_id, state, turn, seconds, share, progress, leased_until,"
        " attempt, unfinished, failures)"
        " SELECT id, project_id, 'open', 0, 0, 0, 0, 0, 0, 0, 0 FROM jobs"
        " WHERE state IN ('queued', 'running') ORDER BY created_at"
    )
