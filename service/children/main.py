"""The forker's process, and the children that it forks.

The forker imports the libraries once, and then only forks and reaps. It is a program of its own, so a child
inherits none of the server's locks, sockets or threads.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import recv_handle

from genesift.schemas.logs import log_as_json
from genesift.schemas.settings import Settings
from genesift.schemas.startup import importing
from genesift.service.scratch import sweep

# A child imports whatever else it needs on first use.
_PRELOADED = (
    "genesift.service.datasets.ingest",
    "genesift.service.datasets.warm",
    "genesift.service.jobs.admission",
    "genesift.service.models.calling",
)


def main() -> None:
    """Obey the server until its end of the socket closes, which happens even if it is killed."""
    control = Connection(int(sys.argv[1]))
    # A service manager signals every process at once, but requests under way should still finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with importing():
        for module in _PRELOADED:
            import_module(module)
    children: dict[int | None, BaseProcess] = {}
    with suppress(EOFError, ConnectionError):
        while True:
            match control.recv():
                case "fork", settings:
                    control.send(_fork(control, settings, children))
                case "end", pid:
                    control.send(_end(children.pop(pid)))
    for child in children.values():
        _end(child)
    sweep()
    os._exit(0)


def _fork(
    control: Connection, settings: Settings, children: dict[int | None, BaseProcess]
) -> int | OSError | None:
    """Add a child and give its process id, or give the reason why the system has no room for one."""
    with Connection(recv_handle(control)) as connection:
        child = multiprocessing.get_context("fork").Process(
            target=_serve, args=(control, connection, settings)
        )
        try:
            child.start()
        except OSError as error:
            return error
    children[child.pid] = child
    return child.pid


def _end(child: BaseProcess) -> int | None:
    child.kill()
    child.join()
    return child.exitcode


def _serve(control: Connection, connection: Connection, settings: Settings) -> None:
    """Run the server's tasks one after another, and answer each with its value or its failure."""
    # These are loaded by now. At the top of the file they would miss the quicker way of importing.
    from genesift.service.children.messages import Task, pickled_answer
    from genesift.service.children.workspace import Workspace
    from genesift.store.database import Database
    from genesift.store.files import FileStore
    from genesift.store.project import Project

    control.close()
    log_as_json(settings.log_level)
    database = Database(settings)
    files = FileStore(settings)

    def run(task: Task) -> object:
        tempfile.tempdir = str(task.folder)  # The server removes it, however this process ends.
        project = Project(database, task.caller, task.attempt)
        return task.function(Workspace(settings, project, files, task.folder), *task.arguments)

    with suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(pickled_answer(partial(run, connection.recv())))


if __name__ == "__main__":
    main()
