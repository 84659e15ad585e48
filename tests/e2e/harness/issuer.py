"""A mock OAuth authorization server on loopback. It publishes keys, and signs whatever a test asks for."""

import functools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

RESOURCE = "https://memory.example/mcp"  # Only a name: nothing connects to it.
RFC_8414 = "/.well-known/oauth-authorization-server/realm"
OPENID = "/realm/.well-known/openid-configuration"


@functools.cache
def private_key(name):
    curves = {"ES256": ec.SECP256R1, "ES384": ec.SECP384R1, "ES512": ec.SECP521R1}
    return ec.generate_private_key(curves[name]()) if name in curves else rsa.generate_private_key(65537, 2048)


def public_jwk(name):
    algorithm = jwt.get_algorithm_by_name(name if name.startswith("ES") else "RS256")
    return {**algorithm.to_jwk(private_key(name).public_key(), as_dict=True), "kid": name}


class MockIssuer:
    """Serves `documents` by their paths, and notes each path that is asked for in `requests`."""

    def __init__(self):
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.requests.append(self.path)
                body = json.dumps(issuer.documents.get(self.path)).encode()
                self.send_response(200 if self.path in issuer.documents else 404)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/realm"
        self.requests = []
        self.metadata = {"issuer": self.url, "jwks_uri": f"{self.origin}/keys"}
        self.keys = [public_jwk(name) for name in ("rsa", "ES256", "ES384", "ES512")]
        self.documents = {RFC_8414: self.metadata, "/keys": {"keys": self.keys}}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def client(self, name):
        """Its id in an ACL file."""
        return f"oauth:{self.url}:{name}"

    def token(self, algorithm="RS256", key=None, kid="", **changes):
        """A valid one, but for the changes. A claim or a `kid` of None is left out."""
        name = algorithm if algorithm.startswith("ES") else "rsa"
        claims = {"iss": self.url, "aud": RESOURCE, "sub": "ann", "client_id": "app", "exp": int(time.time()) + 3600}
        text = json.dumps({claim: value for claim, value in (claims | changes).items() if value is not None})
        key = None if algorithm == "none" else key or private_key(name)
        return jwt.PyJWS().encode(text.encode(), key, algorithm, None if kid is None else {"kid": kid or name})

    def close(self):
        self._server.shutdown()
        self._server.server_close()
