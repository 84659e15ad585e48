"""What clients on the network need: tokens, and MCP over Streamable HTTP."""

import contextlib
import http.client
import itertools
import json
import ssl
from urllib.parse import urlsplit

from harness.shim import MODERN, Shim, payload
from harness.waiting import PATIENCE

TOKEN = "a-shared-token"
# For the fixture `serve`, after the store.
INDEX = ("remora-index", "--listen", "127.0.0.1:0")
GATEWAY = ("remora-mcp", "--http", "--http-port", "0")


def token_of(client):
    return f"token-of-{client}"


def write_acl(store, *rows, **grants):
    """An ACL file in which each keyword is a client, with its grants and `token_of` it. The owner may do anything."""
    named = [{"client_id": name, "token": token_of(name), "grants": given} for name, given in grants.items()]
    path = store.home / "acl.json"
    path.touch(0o600)
    path.write_text(json.dumps({"clients": [{"client_id": "local", "grants": {"*": "read-write"}}, *named, *rows]}))
    return path


class HttpClient(Shim):
    """Has the requests and tool methods of a shim, and sends each as a POST on a connection of its own."""

    def __init__(self, url, token=TOKEN, revision="2025-11-25", authority=None):
        self.url = urlsplit(url)
        assert self.url.hostname == "127.0.0.1", url
        self.token = token
        self.revision = revision
        self.unread = []
        self._authority = authority
        self._ids = itertools.count(1)

    def connect(self):
        if self.url.scheme == "http":
            return http.client.HTTPConnection(self.url.netloc, timeout=PATIENCE)
        context = ssl.create_default_context(cafile=self._authority.file)
        return http.client.HTTPSConnection(self.url.netloc, timeout=PATIENCE, context=context)

    def headers(self, message=None, **changes):
        """Those that `message` needs. A change is named in lower case with underscores, and None leaves it out."""
        headers = {
            "authorization": self.token and f"Bearer {self.token}",
            "content_type": "application/json",
            "accept": "application/json, text/event-stream",
            "mcp_protocol_version": self.revision,
        }
        if self.revision == MODERN and isinstance(message, dict):
            params = message.get("params", {})
            headers |= {"mcp_method": message.get("method"), "mcp_name": params.get("name") or params.get("uri")}
        return {name.replace("_", "-"): value for name, value in (headers | changes).items() if value is not None}

    def http(self, message=None, method="POST", path=None, **headers):
        """Sends bytes as they are, and anything else as JSON. Returns the response, with its `text` and `messages`."""
        body = json.dumps(message).encode() if isinstance(message, dict | list) else message
        with contextlib.closing(self.connect()) as connection:
            # A refusal need not wait for the body.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request(method, path or self.url.path, body, self.headers(message, **headers))
            response = connection.getresponse()
            response.text = response.read().decode()
        kind = response.getheader("Content-Type", "")
        events = [line.removeprefix("data:") for line in response.text.split("\n") if line.startswith("data:")]
        response.messages = list(map(json.loads, [response.text] if kind == "application/json" else events))
        return response

    def status(self, **headers):
        """Of a request that any client may make, and that reaches no memory."""
        return self.http(self.message("resources/list"), **headers).status

    def send(self, message):
        response = self.http(message)
        assert response.status in (200, 202), (response.status, response.text)
        self.unread += response.messages

    def receive(self, wanted=lambda message: True):
        [message] = filter(wanted, self.unread)
        self.unread.remove(message)
        return message

    def outcome(self, tool, **arguments):
        """The result of a call, whether it succeeds or fails."""
        return payload(self.reply(self.begin_call(tool, **arguments)))
