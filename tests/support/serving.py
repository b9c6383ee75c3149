"""For tests of the server's own process: a server on released data, and ways to watch its children."""

import io
import os
import shutil
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.data import ROOT
from tests.support.processes import Deployment, wait_until

RELEASED = ROOT / "tests/fixtures/0.1"
DATASET = "data_e5cebe1fbe9a15943eecadac"
JOB = "job_5fc6a7c7f4f7b08a5073b44b"
MODEL = "model_5fc6a7c7f4f7b08a5073b44b0d87bcbe18a7"


@contextmanager
def serving_released_data(folder, temporary_folder, **settings):
    """A server that has a data set, a job and a model from its start, and a `TMPDIR` of the test's choice."""
    shutil.copytree(RELEASED / "data", folder / "data")
    deployment = Deployment(folder, workers=1, **settings)
    try:
        start_in(temporary_folder, deployment)
        yield deployment
    finally:
        deployment.__exit__()


def start_in(temporary_folder, deployment):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(temporary_folder))
        deployment.start_server()


def model_members():
    with zipfile.ZipFile(RELEASED / "model.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def stuck_matrix(deployment, dataset_id):
    return stuck_file(deployment, deployment.settings["data_dir"] / f"files/datasets/{dataset_id}/values.npy")


@contextmanager
def stuck_file(deployment, pipe):
    """Put a named pipe in place of a stored file, so that whoever reads it waits until the block ends.

    Gives a function that waits for so many of the server's processes to be reading it, and gives them.
    """
    if not Path("/proc/self/fd").exists():
        pytest.skip("finding a file's readers needs /proc")
    pipe.unlink()
    os.mkfifo(pipe)

    def is_reading(process):
        with suppress(OSError):
            return any(link.readlink() == pipe for link in Path(f"/proc/{process.pid}/fd").iterdir())

    def readers(count):
        def found():
            processes = list(filter(is_reading, deployment.server.children(recursive=True)))
            return processes if len(processes) == count else None

        return wait_until(found)

    with pipe.open("r+b", buffering=0):
        yield readers
        pipe.unlink()


@contextmanager
def memory_held_below(process, most_growth_bytes):
    """Fail if the process's memory grows by more than this at any moment of the block."""
    status = Path(f"/proc/{process.pid}/status")
    if not status.exists():
        pytest.skip("a process's peak memory needs /proc")

    def peak():
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])

    status.with_name("clear_refs").write_text("5")  # The peak becomes the present size.
    before = peak()
    yield
    assert peak() - before < most_growth_bytes
