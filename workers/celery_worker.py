"""`genesift worker`: Celery's parent process, and the task that its children run.

A child is a fork on Linux and a new interpreter on macOS. The latter has only what Celery hands it, which
is the application's configuration, and what it gets by importing this module.
"""

from functools import cache
from typing import Any

from billiard import RawValue  # type: ignore[import-untyped]
from celery import Celery, shared_task, signals
from celery.concurrency.prefork import TaskPool
from threadpoolctl import threadpool_limits

from genesift.schemas.logs import log_as_json
from genesift.schemas.settings import Settings
from genesift.workers.celery_pool import WAKE_TASK, celery_app
from genesift.workers.runner import Runner
from genesift.workers.warming import warming

# Celery would give up on a child after 4 s, in which a new interpreter may not have imported its libraries.
_START_SECONDS = 120


class ForgivingPool(TaskPool):  # type: ignore[misc]
    """Celery's prefork pool, which here also replaces a child that dies before the worker is ready."""

    def did_start_ok(self) -> bool:
        """Celery would end the whole worker, with exit status 0."""
        return True


def run_worker(settings: Settings, processes: int) -> None:
    """Run a Celery worker with this many child processes, until it is told to stop."""
    # Before any child starts, so that each finds the kernels compiled.
    with threadpool_limits(1):
        list(warming())

    # Celery waits for a task to end, and ours would drain the whole queue.
    is_stopping = RawValue("b", False)
    signals.worker_shutting_down.connect(lambda **_: setattr(is_stopping, "value", True), weak=False)

    app = celery_app(settings)
    app.conf.update(
        imports=[__name__],
        worker_pool=ForgivingPool,
        worker_proc_alive_timeout=_START_SECONDS,
        genesift_settings=settings,
        genesift_is_stopping=is_stopping,
    )
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", f"--concurrency={processes}", *quiet])


@cache
def _runner(app: Celery) -> Runner:
    """Made in the child, since a database connection must not cross a fork."""
    settings = app.conf.genesift_settings
    is_stopping = app.conf.genesift_is_stopping
    log_as_json(settings.log_level)
    return Runner(settings, lambda: bool(is_stopping.value))


def _wake(task: Any) -> None:
    _runner(task.app).drain()


def _set_up_logging(**_: object) -> None:
    """Celery calls this before a new child has its application, so `_runner` sets our own level later."""
    log_as_json("warning")


shared_task(_wake, name=WAKE_TASK, bind=True)
signals.setup_logging.connect(_set_up_logging)
