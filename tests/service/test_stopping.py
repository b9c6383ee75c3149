"""What callers and operators are told when a server stops, and before an upgrade."""

import http.client
import shutil
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

from tests.support.data import ROOT
from tests.support.processes import KEY, Deployment, clean_environment


def test_an_upload_that_outlasts_a_shutdown_is_told_to_come_again(tmp_path):
    with Deployment(tmp_path, workers=1) as deployment:
        with closing(http.client.HTTPConnection(urlsplit(deployment.url).netloc, timeout=120)) as upload:
            headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "multipart/form-data; boundary=x"}
            upload.request("POST", "/v1/datasets", b"--x\r\n", headers | {"Content-Length": "1000"})
            deployment.http.get("/v1/jobs").raise_for_status()
            deployment.server.terminate()
            reply = upload.getresponse()
        assert (reply.status, reply.getheader("Retry-After")) == (503, "10")


def test_a_backup_of_older_data_does_not_advise_migrating_it_first(tmp_path):
    data = shutil.copytree(ROOT / "tests/fixtures/0.1/data", tmp_path / "data")
    command = [sys.executable, "-P", "-m", "genesift.cli", "backup", tmp_path / "backup.zip"]
    run = subprocess.run(command, env=clean_environment(data_dir=str(data)), capture_output=True, text=True)
    assert (run.returncode, "Back it up with that version" in run.stderr) == (1, True)
