"""A real S3 server, and a proxy in front of it that can answer with a fault."""

import os
import subprocess
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
from s3fs import S3FileSystem

from tests.support.processes import accepts, free_port, kill_tree, program, wait_until

CREDENTIALS = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "secret-for-the-tests"}


class SeaweedFS:
    """It has a bucket `lab`, and keeps its objects across a restart."""

    def __init__(self, folder):
        self._folder = folder
        ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
        self._command = [
            program("weed", conda="seaweedfs", brew="seaweedfs"),
            "server",
            "-s3",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            f"-dir={folder}",
            "-master.volumeSizeLimitMB=16",
            "-master.raftHashicorp",
            "-master.telemetry=false",
            "-volume.max=100",
            "-s3.port.iceberg=0",  # Its fixed port would keep a second server from starting.
            *(f"-{name}.port={port}" for name, port in ports.items()),
            *(f"-{name}.port.grpc={free_port()}" for name in ports),
        ]
        self.port = ports["s3"]
        self.variables = variables_for(self.port)
        self.system = S3FileSystem(
            key=CREDENTIALS["AWS_ACCESS_KEY_ID"],
            secret=CREDENTIALS["AWS_SECRET_ACCESS_KEY"],
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            use_listings_cache=False,
        )
        self.start()
        self.system.mkdir("lab")

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = psutil.Popen(self._command, cwd=self._folder, env=os.environ | CREDENTIALS, **quiet)
        wait_until(lambda: accepts(self.port))

    def stop(self):
        kill_tree(self.process)

    def stored(self, url):
        found = self.system.find(url, detail=True)
        return [key for key, entry in found.items() if entry["size"]]


def variables_for(port):
    """The environment in which a client finds the S3 server on this port, and asks no one else."""
    return CREDENTIALS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}", "AWS_EC2_METADATA_DISABLED": "true"}


def error_reply(status, code):
    return status, f"<Error><Code>{code}</Code><Message>As the test asked.</Message></Error>".encode()


class FaultyProxy(ThreadingHTTPServer):
    """`fault(method, path, body)` gives a status and a body, or None to pass the request on."""

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.target_port = target_port
        self.heal()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def heal(self):
        self.fault = lambda *_: None

    def close(self):
        self.shutdown()
        self.server_close()


class _Forwarder(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def _answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if fault := self.server.fault(self.command, self.path, body):
            status, content = fault
            headers = [("Content-Length", len(content))]
        else:
            status, headers, content = self._forward(body)
        with suppress(ConnectionError):
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

    def _forward(self, body):
        with closing(HTTPConnection("127.0.0.1", self.server.target_port)) as target:
            target.request(self.command, self.path, body, dict(self.headers))
            reply = target.getresponse()
            content = reply.read()
        headers = {name: value for name, value in reply.getheaders() if name != "Transfer-Encoding"}
        return reply.status, ({"Content-Length": len(content)} | headers).items(), content

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = _answer
