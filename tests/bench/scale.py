"""One agent's store, grown through each size, with vectors from the mock model.

At each size the service that imported exits on idle. The next one is started cold, and takes the timed calls once it
is quiet. It exits on idle too, and a third gives the cold start of a store that has been searched before. The
system's file cache stays warm throughout. A recall or a store includes the round trip to the mock.
"""

import base64
import contextlib
import random
import time
from collections.abc import Iterator

import corpus
import mock_model
from importing import await_adoption, files_of, write_export
from options import Options
from process import Process
from report import Figures, Table, progress
from sandbox import Sandbox, await_exit
from shim import Json, Shim
from timing import p50, p95, timed

IDENTIFIERS = 50
RECALL_P50, RECALL_P95 = "Recall p50, ms", "Recall p95, ms"


def memories(rows: range) -> Iterator[Json]:
    vectors = mock_model.vectors(corpus.word_numbers(rows)).astype("<f4")
    for row, text, vector in zip(rows, corpus.texts(rows), vectors, strict=True):
        yield {**corpus.fields(row), "content": text, "embedding_b64": base64.b64encode(vector.tobytes()).decode()}


class GrowingStore:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.rows = 0
        self.import_seconds = 0.0
        self.file_rates: list[float] = []

    def grow(self, size: int) -> Figures:
        """A file's time runs until nothing is pending. The rate is that of all files since the store was empty."""
        with self.sandbox.shim() as shim:
            shim.pending()  # Starts the service.
            service = self.sandbox.service()
            for rows in files_of(range(self.rows, size)):
                path = write_export(self.sandbox, memories(rows))
                started = time.perf_counter()
                shim.import_file(path)
                await_adoption(shim)
                seconds = time.perf_counter() - started
                self.import_seconds += seconds
                self.file_rates.append(len(rows) / seconds)
            peak = service.peak_mib()
        await_exit(service)
        self.rows = size
        return {
            "Import with vectors, rows a second": size / self.import_seconds,
            "Import, the first file, rows a second": self.file_rates[0],
            "Import, the last file, rows a second": self.file_rates[-1],
            "Import, the service's peak memory, MiB": peak,
        }

    @contextlib.contextmanager
    def cold_start(self, query: str) -> Iterator[tuple[Shim, Process, float, float]]:
        """Gives the milliseconds from the shim's start to the end of the handshake, and to the first answer."""
        handshake, shim = timed(self.sandbox.shim)
        with shim:
            recall, _ = timed(shim.recall, query)
            service = self.sandbox.service()
            yield shim, service, handshake, handshake + recall
        await_exit(service)

    def identifiers_found(self, shim: Shim) -> int:
        def found(row: int) -> bool:
            messages = shim.recall(f"what became of {corpus.identifier(row)}?")["messages"]
            return any(message.get("id") == str(row) for message in messages)

        return sum(map(found, random.Random(self.rows).sample(range(self.rows), IDENTIFIERS)))

    def measure(self, calls: int) -> Figures:
        queries = corpus.Queries(self.rows)
        new = corpus.UNIMPORTED + calls * len(self.file_rates)
        with self.cold_start(*queries.take(1)) as (shim, service, handshake, first_recall):
            service.settle()
            recalls, results = shim.time_recalls(queries.take(calls))
            found = self.identifiers_found(shim)
            stores = [timed(shim.store, text)[0] for text in corpus.texts(range(new, new + calls))]
            service_peak, shim_peak = service.peak_mib(), shim.process.peak_mib()
        with self.cold_start(*queries.take(1)) as (_, _, _, first_recall_again):
            store_size = self.sandbox.status()["store_bytes"] / 2**20
        return {
            RECALL_P50: p50(recalls),
            RECALL_P95: p95(recalls),
            f"Queries answered, of {calls}": sum(bool(result["messages"]) for result in results),
            f"Identifiers found, of {IDENTIFIERS}": found,
            "Store p50, synced, ms": p50(stores),
            "Handshake, ms": handshake,
            "First recall, cold start after the import, ms": first_recall,
            "First recall, the next cold start, ms": first_recall_again,
            "The service's peak memory, MiB": service_peak,
            "The shim's peak memory, MiB": shim_peak,
            "Disk, the store, MiB": store_size,
            "Disk, snapshots, MiB": self.sandbox.snapshots_mib(),
        }


def run(options: Options) -> Iterator[Table]:
    columns = {}
    with (
        mock_model.serving() as url,
        Sandbox(options.programs, embedding_mode="http", embedding_url=url, idle_exit_seconds=1) as sandbox,
    ):
        if options.database_url:
            sandbox.settings["database_url"] = options.database_url
        store = GrowingStore(sandbox)
        for size in options.sizes:
            progress(f"scale: importing up to {size:,} rows")
            imported = store.grow(size)
            progress(f"scale: timing {size:,} rows")
            columns[f"{size:,} rows"] = store.measure(options.queries) | imported
    yield Table("Scale", columns)
