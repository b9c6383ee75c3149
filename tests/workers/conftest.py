import pytest

from tests.support.processes import Deployment, comparable
from tests.workers.support import submit


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("undisturbed"), workers=1) as deployment:
        return comparable(submit(deployment).wait(progress=False))
