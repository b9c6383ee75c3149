"""Event streams that wait cost the database next to nothing."""

import socket
import socketserver
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection

import httpx

from tests.support.data import expression_frame
from tests.support.jobs import ENDLESS
from tests.support.processes import KEY, Deployment


@contextmanager
def overheard(database_url):
    """Gives a URL that leads to the same database, and a list of all that its clients send."""
    url, sent = httpx.URL(database_url), []

    def forward(source, target, record):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                record(data)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((url.host, url.port)) as database:
                threading.Thread(target=forward, args=(database, self.request, len), daemon=True).start()
                forward(self.request, database, sent.append)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield str(url.copy_with(port=relay.server_address[1])), sent
        finally:
            relay.shutdown()


def test_300_streams_share_their_queries(tmp_path, postgres_url):
    with (
        overheard(postgres_url) as (database_url, sent),
        Deployment(tmp_path, workers=1, database_url=database_url) as server,
        ExitStack() as stack,
    ):
        job = server.upload(expression_frame()).run([ENDLESS])
        connections = [
            HTTPConnection("127.0.0.1", httpx.URL(server.url).port, timeout=120) for _ in range(300)
        ]
        for connection in connections:
            stack.callback(connection.close)
            connection.request("GET", f"/v1/jobs/{job.id}/events", headers={"Authorization": f"Bearer {KEY}"})
        streams = [connection.getresponse() for connection in connections]
        assert all(stream.readline().startswith(b"data: ") for stream in streams)

        sent.clear()
        job.cancel()
        assert all(b'"state":"cancelled"' in stream.read() for stream in streams)
        queries_of_the_job = sum(job.id.encode() in data for data in sent)
    assert 0 < queries_of_the_job < len(streams) / 2
