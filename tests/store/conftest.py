import pytest

from genesift.schemas.datasets import Naming, Reading
from genesift.schemas.settings import Settings
from genesift.schemas.spec import JobSpec
from genesift.service.examples import EXAMPLES
from genesift.store.database import Database
from genesift.store.keys import caller_of, create_key
from genesift.store.project import Project
from genesift.store.tables import new_id


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    database = Database(Settings(data_dir=tmp_path, database_url=url))
    database.migrate()
    yield database
    database.close()


@pytest.fixture
def new_project(database):
    def new_project():
        return Project(
            database, caller_of(database, create_key(database, new_id("project"), "tests", "admin")[1])
        )

    return new_project


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture
def new_job(project):
    def new_job(owner=project):
        dataset = owner.add_dataset(new_id("data"), Naming(name="any"), Reading(**EXAMPLES["DatasetInfo"][0]))
        return owner.add_job(JobSpec(dataset_id=dataset.id))

    return new_job
