"""Oversized requests to the gateway, the index and the dashboard."""

import json
import subprocess

import grpc
import pytest
from harness import AGENT, PATIENCE
from harness.capped import CAP, HUGE, KEPT, MIB, capped, repeated
from harness.dashboard import Endpoint
from harness.remote import GATEWAY, TOKEN, HttpClient


def test_a_request_to_the_gateway(store, serve, service):
    client = HttpClient(serve(store, *capped(*GATEWAY), auth_token=TOKEN).url)
    response = client.http(repeated(b" ", HUGE), content_length=str(HUGE))
    assert response.status == 413
    assert f"limit of {4 * MIB} bytes" in response.text
    assert client.http(repeated(b" ", 7 * MIB)).status == 413
    with pytest.raises(ConnectionError):
        client.http(repeated(b" ", HUGE))
    assert client.status(padding="x" * 100_000) == 431
    assert client.http(json.dumps(client.message("ping")).encode().ljust(4 * MIB)).status == 200
    assert client.recall("releases") == [KEPT]


@pytest.mark.parametrize(("door", "limit"), [("socket", 64 * MIB), ("network", 20 * MIB)])
def test_a_grpc_message(store, serve, door, limit):
    index = capped("remora-index", "--listen", "127.0.0.1:0", cap=2 * CAP)
    server = serve(store, *index, auth_token=TOKEN, allow_plaintext=True)
    with grpc.insecure_channel(store.address if door == "socket" else server.address) as channel:
        call = channel.unary_unary("/remora.v1.Control/GetQueueStatus")

        def send(size):
            """The request is one field that the service does not know, with its length in four bytes."""
            length = bytes((size - 6) >> shift & 0x7F | (0x80 if shift < 21 else 0) for shift in (0, 7, 14, 21))
            request = (b"\xfa\x07" + length).ljust(size, b"\0")
            return call.future(request, PATIENCE, [("authorization", f"Bearer {TOKEN}")])

        assert str(limit) in send(limit + MIB).details()
        assert send(limit).code() == grpc.StatusCode.OK


@pytest.fixture
def dashboard(store, service):
    with subprocess.Popen(capped("remora", "ui"), env=store.environment(), stdout=subprocess.PIPE) as process:
        try:
            yield Endpoint(process.stdout.readline().decode().strip())
            assert process.poll() is None
        finally:
            process.kill()


def test_a_request_to_the_dashboard(dashboard):
    arguments = json.dumps({"agent_id": AGENT, "query": "releases"})
    response = dashboard.request("/api/Recall", repeated(b" ", CAP + MIB), **{"Content-Length": str(CAP + MIB)})
    assert response.status == 413
    assert "limit of 8 MiB" in response.text
    for header, value in (("Transfer-Encoding", "chunked"), ("Content-Encoding", "gzip")):
        response = dashboard.request("/api/Recall", b"", **{header: value})
        assert response.status == 400
        assert header in response.text
    assert KEPT in dashboard.request("/api/Recall", arguments.ljust(8 * MIB)).text
