"""Real servers and workers, started and stopped by the tests."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from genesift.client import Client
from genesift.schemas.settings import Settings
from genesift.store.database import Database
from genesift.store.keys import create_key

KEY = "key-for-the-tests"
COMMAND = [sys.executable, "-P", "-m", "genesift.cli"]
# A server binds its port seconds after it is chosen, so no one else may be given it meanwhile. Each test
# process has its own range, below the ports that the system hands out.
_FIRST_PORT = 20_000 + 500 * int(os.environ.get("PYTEST_XDIST_WORKER", "0").removeprefix("gw"))
_OWN_PORTS = iter(range(_FIRST_PORT, _FIRST_PORT + 500))


def wait_until(condition, seconds=120):
    """The limit only turns a hang into a failure."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "waited in vain"
        time.sleep(min(0.02 + waited / 20, 0.2))  # Asking takes time from what is awaited.
    return value


def free_port():
    for port in _OWN_PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def clean_environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GENESIFT_")}
    # With no credentials, botocore would ask a cloud's metadata address for some.
    inherited["AWS_EC2_METADATA_DISABLED"] = "true"
    return inherited | {f"GENESIFT_{name.upper()}": str(value) for name, value in settings.items()}


def lacking(advice):
    """Skip for want of a program, except in CI, which must have them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)


def program(name, apt=None, brew=None, conda=None):
    """The path of a program. The others name its package for each installer that has one."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if path := shutil.which(name) or (debian and str(debian[-1])):
        return path
    packages = {"apt-get install": apt, "brew install": brew, "micromamba install -c conda-forge": conda}
    commands = [f"`{installer} {package}`" for installer, package in packages.items() if package]
    return lacking(f"{name} is absent; get it with {' or '.join(commands)}")


def _postgres_program(name):
    return program(name, apt="postgresql", brew="postgresql")


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@contextmanager
def frozen(*processes):
    """Stopped by SIGSTOP while the block lasts."""
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


@contextmanager
def unmounted(folder):
    """While the block lasts, the folder is as empty as a mount point with nothing on it."""
    away = folder.rename(folder.with_name(f"{folder.name}-away"))
    folder.mkdir()
    try:
        yield
    finally:
        away.replace(folder)  # This fails if anything was written in its place.


def run_or_skip(*command):
    """For a command that needs a privilege, such as the right to mount."""
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"this user or system cannot run {command[0]}")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    """It saves nothing, so a restart loses its queue. Given a certificate and its key, it speaks only TLS."""

    def __init__(self, certificate=None, key=None):
        self._program = program("redis-server", apt="redis-server", brew="redis")
        self._port = free_port()
        self.url = f"{'rediss' if certificate else 'redis'}://127.0.0.1:{self._port}/0"
        self._listening = ["--port", str(self._port)]
        if certificate:
            self._listening = ["--port", "0", "--tls-port", str(self._port), "--tls-auth-clients", "no"]
            self._listening += ["--tls-cert-file", certificate, "--tls-key-file", key]
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", *self._listening, "--save", ""]
        self._process = psutil.Popen([self._program, *options], stdout=subprocess.DEVNULL)
        wait_until(lambda: accepts(self._port))

    def stop(self):
        kill_tree(self._process)


class Postgres:
    """`url` lacks the name of a database."""

    def __init__(self):
        self._folder, self._address = tempfile.mkdtemp(), ["-h", "127.0.0.1", "-p", str(free_port())]
        self.url = f"postgresql://genesift@127.0.0.1:{self._address[-1]}"
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if user:
            shutil.chown(self._folder, user)
        self._run_as = {"user": user, "cwd": self._folder, "stdout": subprocess.DEVNULL}
        options = ["-D", "db", "-U", "genesift", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run([_postgres_program("initdb"), *options], check=True, **self._run_as)
        self.start()

    def start(self):
        command = [_postgres_program("postgres"), "-D", "db", "-k", "", "-F", *self._address]
        self._process = psutil.Popen(command, stderr=subprocess.DEVNULL, **self._run_as)
        ready = [_postgres_program("pg_isready"), "-q", *self._address]
        wait_until(lambda: subprocess.run(ready).returncode == 0)

    def stop(self):
        """As a crash does: the next start must recover from the write-ahead log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def processes(self):
        return [self._process, *self._process.children()]

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


def new_database(server_url, options=""):
    """The URL of an empty database on a PostgreSQL server."""
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
    return f"{server_url}/{name}"


class Deployment:
    """`genesift serve`, and `genesift worker` beside it if there is a broker."""

    def __init__(self, folder, workers=2, **settings):
        self.folder, self._workers, self._port = folder, workers, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.settings = {"data_dir": folder / "data", "api_key": KEY} | settings
        self.client = Client(self.url, KEY)
        self.http = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {KEY}"}, timeout=120, trust_env=False
        )
        self.server = self.celery = None

    def __enter__(self):
        if "broker_url" in self.settings:
            self.start_celery()
        self.start_server()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.http.close()
        for process in filter(None, (self.server, self.celery)):
            kill_tree(process)

    def start_server(self, command=COMMAND):
        self.server = self._start("serve", "--port", str(self._port), command=command)
        wait_until(self._is_healthy)

    def start_celery(self, command=COMMAND):
        self.celery = self._start("worker", command=command)

    def workers(self):
        if self.celery:
            return list(filter(is_alive, self.celery.children()))
        return [
            child
            for child in filter(is_alive, self.server.children())
            if "local_worker" in child.cmdline()[-1]
        ]

    def upload(self, table, **options):
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".csv") as file:
            table.to_csv(file.name, index=False)
            return self.client.upload(file.name, **options)

    def command(self, *arguments, **settings):
        """What an operator's command beside the server prints."""
        return subprocess.check_output(
            [*COMMAND, *map(str, arguments)], env=clean_environment(**self.settings | settings), text=True
        )

    def new_key(self, role, project="default"):
        with closing(Database(Settings(**self.settings))) as database:
            return create_key(database, project, "tests", role)

    def stored_files(self):
        # Unlike glob, this passes over a folder that the server removes meanwhile.
        walk = os.walk(self.folder / "data/files")
        return {Path(folder, name) for folder, _, names in walk for name in names}

    def log(self):
        return (self.folder / "log").read_text()

    def _start(self, *arguments, command=COMMAND):
        with (self.folder / "log").open("a") as log:
            command = [*command, *arguments, "--workers", str(self._workers)]
            return psutil.Popen(command, env=clean_environment(**self.settings), stdout=log, stderr=log)

    def _is_healthy(self):
        assert self.server.poll() is None, self.log()
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success


def comparable(result):
    """A result without its ids and timings."""
    varying = {
        "job_id": True,
        "elapsed_seconds": True,
        "spec": {"dataset_id"},
        "data": {"content_hash", "name", "findings"},
    }
    pipeline = {"timings": True, "model_id": True, "front": {"__all__": {"model_id"}}}
    hashes = {"provenance": {"content_hash"}, "recommendation": {"model_id"}}
    return result.model_dump(exclude=varying | hashes | {"pipelines": {"__all__": pipeline}})
