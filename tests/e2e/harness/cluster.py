"""Several index hosts on one PostgreSQL database, behind the HAProxy configuration that docker/ ships."""

import contextlib
import csv
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from harness.server import Server
from harness.store import REPO
from harness.waiting import PATIENCE, wait_until

TOKEN = "a-token-of-the-tests"


class Cluster(contextlib.ExitStack):
    def __init__(self, make_store, database_url, hosts=3, **settings):
        super().__init__()
        shared = {"database_url": database_url, "auth_token": TOKEN, "allow_plaintext": "true", **settings}
        shared |= {"listen": "127.0.0.1:0", "metrics_listen": "127.0.0.1:0", "rate_limit_per_second": 0}
        self._outside = make_store("outside")
        self._outside.configure(auth_token=TOKEN, allow_plaintext="true")
        self.hosts = []
        # All at once, so that they race to create the schema.
        for number in range(hosts):
            host = Server(make_store(f"host{number}"), "remora-index", wait=False, **shared)
            self.hosts.append(self.enter_context(contextlib.closing(host)))
        for host in self.hosts:
            host.wait_until_serving()
            host.settings.update(listen=host.address, metrics_listen=host.metrics.removeprefix("http://"))

    def shim(self, host=None):
        """A client of one host, or of the proxy."""
        return self._outside.shim(address=host.address if host else self.address)

    def start_proxy(self):
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))  # A socket's path must be short.
        self._admin = folder / "admin"
        listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address = f"127.0.0.1:{listener.getsockname()[1]}"
        # The file ends with the hosts that compose finds by name. Ours stand in their place.
        shipped = (REPO / "docker/haproxy.cfg").read_text().split("  server-template")[0]
        servers = [
            f"  server index{number} {host.address} port {host.metrics.rsplit(':', 1)[1]}\n"
            for number, host in enumerate(self.hosts)
        ]
        (folder / "haproxy.cfg").write_text(f"global\n  stats socket {self._admin}\n{shipped}{''.join(servers)}")
        proxy = subprocess.Popen(
            [shutil.which("haproxy", path="/usr/sbin:/usr/bin:/usr/local/sbin"), "-db", "-f", folder / "haproxy.cfg"],
            env={"REMORA_PROXY_BIND": f"fd@{listener.fileno()}"},
            pass_fds=[listener.fileno()],
        )
        self.callback(proxy.wait, PATIENCE)
        self.callback(proxy.kill)
        wait_until(self._admin.exists, "HAProxy is up")
        self.wait_until_all_are_in_use()

    def wait_until_all_are_in_use(self):
        def passing():
            with socket.socket(socket.AF_UNIX) as admin:
                admin.connect(str(self._admin))
                admin.sendall(b"show stat\n")
                rows = list(csv.DictReader(admin.makefile()))
            return sum(row["status"] == "UP" and row["check_status"].endswith("L7OK") for row in rows)

        wait_until(lambda: passing() == len(self.hosts), "HAProxy sees every host")


class Writers:
    """Clients that write without a pause, each to several agents, and note what was acknowledged.

    Each text is stored and then superseded, which is not idempotent: a repeat that took effect twice would show.
    """

    def __init__(self, cluster, count=4):
        self.acknowledged = []  # Of (id, agent, text).
        self._failures = []
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._write, args=(cluster.shim(), n)) for n in range(count)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        self.wait_for_more()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        assert not self._failures

    def wait_for_more(self, count=40):
        enough = len(self.acknowledged) + count
        wait_until(lambda: len(self.acknowledged) >= enough or self._failures, "more writes are acknowledged")

    def _write(self, shim, writer):
        try:
            step = 0
            while not self._stopping.is_set():
                agent, text = f"agent-{step % 12}", f"note {step} of writer {writer}"
                first = shim.store(text, agent_id=agent)
                second = shim.store(f"{text}, amended", agent_id=agent, supersedes=[f"mem:{first}"])
                self.acknowledged += [(first, agent, text), (second, agent, f"{text}, amended")]
                step += 1
        except AssertionError as failure:
            self._failures.append(failure)
