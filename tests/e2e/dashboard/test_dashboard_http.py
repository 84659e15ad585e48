"""The dashboard's HTTP: the headers on every kind of response, and requests that a browser would not send."""

import contextlib
import http.client

import pytest
from harness import PATIENCE
from harness.dashboard import Dashboard

HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Connection": "close",
}


@pytest.fixture
def dashboard(store):
    with contextlib.closing(Dashboard(store)) as running:
        yield running


def test_every_response_has_the_protective_headers(dashboard):
    for status, path, body, headers in [
        (200, "/", None, {}),
        (200, "/api/GetSession", "{}", {}),
        (400, "/api/GetSession", "{", {}),
        (401, "/api/GetSession", "", {"Authorization": None}),
        (403, "/", None, {"Origin": ""}),
        (404, "/missing", None, {}),
        (404, "/", "", {}),
        (413, "/api/GetSession", " " * (9 << 20), {}),
    ]:
        response = dashboard.request(path, body, **headers)
        assert (response.status, {name: response.getheader(name) for name in HEADERS}) == (status, HEADERS)
        assert "default-src 'none'" in response.getheader("Content-Security-Policy")


def test_a_request_needs_exactly_one_host(dashboard):
    ours = f"127.0.0.1:{dashboard.port}"
    for hosts in ([], ["", ours], [ours, ours], [ours, "site.example"]):
        with contextlib.closing(http.client.HTTPConnection(ours, timeout=PATIENCE)) as connection:
            connection.putrequest("GET", "/", skip_host=True)
            for host in hosts:
                connection.putheader("Host", host)
            connection.endheaders()
            assert connection.getresponse().status in (400, 403), hosts
