"""A job that lasts long enough to be disturbed, and ways to see how far it is."""

from sqlalchemy import func, select

from genesift.schemas.settings import Settings
from genesift.store.database import Database
from genesift.store.tables import units
from tests.support.data import expression_frame
from tests.support.processes import wait_until

STUDY = {"validation": {"folds": 5, "repeats": 3}, "permutations": 30}


def study_table():
    return expression_frame(sizes=(20, 16, 14), n_genes=250, effect=1)


def submit(deployment):
    return deployment.upload(study_table()).run(**STUDY)


def count_units(deployment, condition):
    database = Database(Settings(**deployment.settings))
    with database.reading() as connection:
        count = connection.scalar(select(func.count()).where(condition(database.now)))
    database.close()
    return count


def held_units(deployment):
    return count_units(deployment, lambda now: (units.c.state == "open") & (units.c.leased_until > now))


def wait_for_progress(job):
    before = job.refresh().progress
    wait_until(lambda: job.refresh().progress > before)
    assert job.info.state == "running"
