"""Deleted means gone. What cannot be removed is shown, tried again, and holds nothing else up."""

import os
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.data import expression_frame
from tests.support.processes import Deployment, run_or_skip, wait_until
from tests.support.s3 import error_reply

pytestmark = pytest.mark.xdist_group("recovery")


def check_removal(deployment, refusing, is_stored):
    """`refusing(id)` keeps a data set's files from being removed while its block lasts."""
    stuck, other = (deployment.upload(expression_frame()) for _ in range(2))

    def shows_stuck(count):
        return (
            f'genesift_objects{{kind="trash",state="failed"}} {count}.0'
            in deployment.http.get("/metrics").text
        )

    with refusing(stuck.id):
        assert deployment.http.delete(f"/v1/datasets/{stuck.id}").status_code == 202
        assert deployment.http.get(f"/v1/datasets/{stuck.id}").status_code == 404
        assert deployment.http.delete(f"/v1/datasets/{other.id}").status_code == 204
        assert is_stored(stuck.id)
        assert not is_stored(other.id)
        assert shows_stuck(1)
        assert f"Cannot remove datasets/{stuck.id}" in deployment.log()
    wait_until(lambda: shows_stuck(0))
    assert not is_stored(stuck.id)


def test_a_key_that_s3_refuses_to_delete(tmp_path, s3):
    @contextmanager
    def refusing(dataset_id):
        def fault(method, path, body):
            if method == "POST" and dataset_id.encode() in body:
                # S3 answers a bulk deletion with 200, and lists the keys that it refused.
                refused = f"<Error><Key>{dataset_id}</Key><Code>AccessDenied</Code></Error>"
                return 200, f"<DeleteResult>{refused}</DeleteResult>".encode()
            return error_reply(403, "AccessDenied") if method == "DELETE" and dataset_id in path else None

        s3.fault = fault
        yield
        s3.heal()

    with Deployment(tmp_path, workers=1, storage_url=s3.url) as deployment:
        check_removal(deployment, refusing, lambda dataset_id: any(dataset_id in key for key in s3.stored()))
        assert "AccessDenied" in deployment.log()


def test_a_folder_that_cannot_be_removed(tmp_path):
    folders = tmp_path / "data/files/datasets"

    @contextmanager
    def refusing(dataset_id):
        # Permissions do not stop root, but a mount point does.
        busy = folders / dataset_id / "busy"
        busy.mkdir()
        if os.geteuid() == 0:
            run_or_skip("mount", "-t", "tmpfs", "tmpfs", busy)
            freeing = ["umount", busy]
        else:
            busy.parent.chmod(0o500)
            freeing = ["chmod", "700", busy.parent]
        try:
            yield
        finally:
            subprocess.run(freeing, check=True)

    with Deployment(tmp_path, workers=1) as deployment:
        check_removal(deployment, refusing, lambda dataset_id: (folders / dataset_id).exists())
