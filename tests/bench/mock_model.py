"""A stand-in for a model: a text's vector is the sum of a fixed direction for each word, and common words weigh little.

It is quick enough for a million rows. As a program it serves /embed on loopback until its input closes.
"""

import contextlib
import functools
import json
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import corpus

WIDTH = 384
HALF_WEIGHT_FREQUENCY = 0.001

Vectors: TypeAlias = NDArray[np.float32]


@functools.cache
def _directions() -> Vectors:
    """A line for each word, and one of zeros for `NO_WORD`."""
    weights = HALF_WEIGHT_FREQUENCY / (HALF_WEIGHT_FREQUENCY + corpus.vocabulary()[1])
    directions = np.random.default_rng(0).standard_normal((len(weights) + 1, WIDTH), dtype=np.float32)
    directions *= np.append(weights, 0).astype(np.float32)[:, np.newaxis]
    return directions


def vectors(lines: corpus.WordNumbers) -> Vectors:
    """A unit vector for each line of words."""
    sums = np.stack([_directions()[line].sum(axis=0) for line in lines])
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    return sums


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # A reply leaves in one piece.
    numbers: dict[str, int]

    def embed(self, text: str) -> list[float]:
        """Only whole words of the vocabulary count, so an identifier does not."""
        known = [self.numbers[word] for word in re.findall(r"[\w-]+", text.lower()) if word in self.numbers]
        vector: list[float] = vectors(np.array([known or [0]]))[0].astype(float).round(6).tolist()
        return vector

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"embeddings": [self.embed(text) for text in request["texts"]]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def serving() -> Iterator[str]:
    """Gives the URL. The server is a process of its own, so that it shares no interpreter lock with the timer."""
    with subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/embed"


def main() -> None:
    _directions()
    _Handler.numbers = {word: number for number, word in enumerate(corpus.vocabulary()[0])}
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
