"""A running `remora ui`, and plain HTTP to it."""

import http.client
import json
import subprocess
from urllib.parse import parse_qs, urlsplit

from harness.shim import AGENT
from harness.store import BIN
from harness.waiting import PATIENCE


class Endpoint:
    """The dashboard at a URL that `remora ui` or open_dashboard gave."""

    def __init__(self, url):
        parts = urlsplit(url)
        assert parts.hostname == "127.0.0.1", url
        self.url = url
        self.port = parts.port
        self.origin = f"http://{parts.netloc}"
        [self.token] = parse_qs(parts.fragment)["token"]

    def request(self, path, body=None, **headers):
        """A POST if there is a body. A header of None is left out. Returns the response, with its `text`."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            sent = {name: value for name, value in headers.items() if value is not None}
            connection.request("GET" if body is None else "POST", path, body, sent)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def call(self, name, **arguments):
        response = self.request(f"/api/{name}", json.dumps({"agent_id": AGENT, **arguments}))
        assert response.status == 200, response.text
        return json.loads(response.text)


class Dashboard(Endpoint):
    """`remora ui` in the foreground."""

    def __init__(self, store, *arguments, folder=None, **variables):
        environment = {**store.environment(), **variables}
        self.process = subprocess.Popen(
            [BIN / "remora", "ui", *arguments], env=environment, cwd=folder or store.home, stdout=subprocess.PIPE
        )
        super().__init__(self.process.stdout.readline().decode().strip())

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0
