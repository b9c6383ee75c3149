"""Who goes next: start-time fair queuing, first between projects and then between a project's jobs.

A turn is a time on a clock that counts seconds of work, and the lowest turn goes first. Work moves its
owner's turn on. A newcomer starts at the turn that was served last, so it neither waits for those who
came with more work nor pushes them back for good.

Projects are charged the time that their units really took. Jobs go by their units' estimates, which lets
each unit's turn be fixed when it is planned.

A project's row is the last that a transaction locks, so these updates cannot deadlock.
"""

from sqlalchemy import ColumnElement, Connection, case, exists, func, select, update

from genesift.store.tables import projects, units

# Charged at once, so that workers which claim at the same moment serve different projects.
_SECONDS_PER_CLAIM = 0.1


def waiting_projects(connection: Connection, is_ready: ColumnElement[bool]) -> list[str]:
    """List the projects that have a unit ready, with the one whose turn it is first."""
    has_work = exists().where(is_ready, units.c.project_id == projects.c.id)
    query = select(projects.c.id).where(has_work).order_by(projects.c.turn, projects.c.id)
    return list(connection.scalars(query))


def take_turn(connection: Connection, project_id: str, unit_turn: float) -> None:
    """Note that a worker has claimed a project's unit, which had this turn among the project's units."""
    clock = connection.execute(select(func.max(projects.c.served_turn))).scalar_one()
    # A project that was idle has saved up nothing.
    start = larger(projects.c.turn, clock)
    connection.execute(
        update(projects)
        .filter_by(id=project_id)
        .values(
            served_turn=start,
            turn=start + _SECONDS_PER_CLAIM,
            served_unit_turn=larger(projects.c.served_unit_turn, unit_turn),
        )
    )


def charge(connection: Connection, project_id: str, seconds: ColumnElement[float]) -> None:
    """Move a project's turn on by the time for which it has had a worker."""
    connection.execute(update(projects).filter_by(id=project_id).values(turn=projects.c.turn + seconds))


def next_unit_turn(connection: Connection, project_id: str, job_id: str) -> float:
    """Give the turn of a job's next unit: after the job's other units, and not in the past."""
    clock = select(projects.c.served_unit_turn).filter_by(id=project_id).scalar_subquery()
    end_of_job = select(func.max(units.c.turn + units.c.seconds)).filter_by(job_id=job_id).scalar_subquery()
    now, end = connection.execute(select(clock, end_of_job)).one()
    return float(max(now, end or 0.0))


def larger(column: ColumnElement[float], value: float) -> ColumnElement[float]:
    """Give the larger of the two in SQL, for which SQLite and PostgreSQL share no function."""
    return case((column > value, column), else_=value)
