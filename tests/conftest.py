import secrets
from contextlib import closing
from functools import partial

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests.support.processes import Deployment, Postgres, Redis, new_database
from tests.support.s3 import FaultyProxy, SeaweedFS, variables_for

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A server with two local workers, for tests that leave it running."""
    with Deployment(tmp_path_factory.mktemp("service"), webhook_hosts="127.0.0.1") as deployment:
        yield deployment


@pytest.fixture(scope="session")
def postgres_server():
    with closing(Postgres()) as server:
        yield server.url


@pytest.fixture
def postgres_url(postgres_server):
    return new_database(postgres_server)


@pytest.fixture
def redis():
    server = Redis()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    server = SeaweedFS(tmp_path_factory.mktemp("s3"))
    yield server
    server.stop()


@pytest.fixture
def s3(s3_server, monkeypatch, tmp_path):
    """A proxy through which this test's processes reach S3. `url` names an empty folder there."""
    with closing(FaultyProxy(s3_server.port)) as proxy:
        for name, value in variables_for(proxy.server_port).items():
            monkeypatch.setenv(name, value)
        # The developer's own credentials must not stand in for those that a test takes away.
        for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
            monkeypatch.setenv(name, str(tmp_path / "absent"))
        proxy.url = f"s3://lab/{secrets.token_hex(6)}"
        proxy.stored = partial(s3_server.stored, proxy.url)
        yield proxy


@pytest.fixture(params=["local", "celery"])
def mode(request):
    """The settings of each way to run workers."""
    if request.param == "local":
        return {}
    return {
        "database_url": request.getfixturevalue("postgres_url"),
        "broker_url": request.getfixturevalue("redis").url,
    }
