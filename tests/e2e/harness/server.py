"""A server that runs in the foreground, as an operator would start it."""

import re
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from harness.store import BIN
from harness.waiting import PATIENCE, wait_until

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def http_get(url):
    """The status and the body."""
    try:
        with _DIRECT.open(url, timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Server:
    """`remora-index`, or `remora-mcp --http`. Give it port 0, and it says which it got."""

    def __init__(self, store, program, *arguments, wait=True, **settings):
        self._command = [BIN / program, *arguments]
        self.store = store
        self.settings = settings
        self.start(wait)

    def start(self, wait=True):
        """Also starts it again, with whatever `settings` now are."""
        with tempfile.NamedTemporaryFile(dir=self.store.home, suffix=".stderr", delete=False) as output:
            self._output = Path(output.name)
            self.process = subprocess.Popen(
                self._command,
                env=self.store.environment(**self.settings),
                cwd=self.store.home,
                stdin=subprocess.DEVNULL,
                stderr=output,
            )
        if wait:
            self.wait_until_serving()

    def wait_until_serving(self):
        wait_until(lambda: " serves " in self.log() or self.process.poll() is not None, "the server is up")
        assert self.process.poll() is None, self.log()

    def log(self):
        return self._output.read_text()

    def _logged(self, pattern):
        return re.findall(pattern, self.log())[-1]

    @property
    def address(self):
        """Of the index."""
        return self._logged(r"listening on (\S+),")

    @property
    def url(self):
        """Of the gateway."""
        return self._logged(r"serves (http\S+/mcp)")

    @property
    def metrics(self):
        return "http://" + self._logged(r"metrics are on ([\w.:]+)")

    def scrape(self):
        """Each series, named with its labels, and its value."""
        status, text = http_get(f"{self.metrics}/metrics")
        assert status == 200
        samples = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def terminate(self):
        """Returns the exit status."""
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE)

    def close(self):
        self.kill()
        print(self.log())  # pytest shows it if the test failed.
