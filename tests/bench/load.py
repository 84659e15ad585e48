"""Recall while the service has other work, on the store of `local_model`. The local model embeds everything.

Recalls come 50 ms apart, at rest too, so that they sample seconds of the other work. The writers store to the agent
that is searched, each at its own moment of the second. The backfill is of rows imported for that agent without
vectors; it is still running after the last recall, and is then abandoned.
"""

import contextlib
import itertools
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import corpus
from importing import files_of, write_export
from local_model import RealStore
from options import Options
from report import Figures, Table, progress
from shim import Shim
from timing import p50, p95, timed

PAUSE_SECONDS = 0.05
IDLE_SECONDS = 10
BACKFILL_ROWS_PER_QUERY = 100
WRITER_ROWS = 1_000_000  # Set aside for each writer.


def paced_recalls(shim: Shim, queries: list[str]) -> Figures:
    times = []
    for query in queries:
        time.sleep(PAUSE_SECONDS)
        times.append(timed(shim.recall, query)[0])
    return {"Recall p50, ms": p50(times), "Recall p95, ms": p95(times)}


def write_each_second(shim: Shim, number: int, sentences: list[str], due: float, done: threading.Event) -> list[float]:
    """Returns the milliseconds of each store. A writer that falls behind does not pause until it has caught up."""
    times: list[float] = []
    for row, sentence in enumerate(itertools.cycle(sentences), corpus.UNIMPORTED + number * WRITER_ROWS):
        if done.wait(due + len(times) - time.monotonic()):
            break
        times.append(timed(shim.store, f"{sentence} ({corpus.identifier(row)})")[0])
    return times


def beside_writers(store: RealStore, shim: Shim, queries: list[str], count: int) -> Figures:
    sentences = corpus.sentences(range(corpus.UNIMPORTED, corpus.UNIMPORTED + 100 * count))
    done = threading.Event()
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(count) as pool:
        writers = [stack.enter_context(store.sandbox.shim()) for _ in range(count)]
        for writer in writers:
            writer.pending()  # Connects.
        started = time.monotonic()
        try:
            futures = [
                pool.submit(write_each_second, writer, number, sentences[number::count], started + number / count, done)
                for number, writer in enumerate(writers)
            ]
            time.sleep(1)
            figures = paced_recalls(shim, queries)
        finally:
            done.set()
        stores = [milliseconds for future in futures for milliseconds in future.result()]
        seconds = time.monotonic() - started
    return figures | {"Rows written a second": len(stores) / seconds, "Store p50, ms": p50(stores)}


def during_backfill(store: RealStore, shim: Shim, queries: list[str], first_row: int) -> Figures:
    for rows in files_of(range(first_row, first_row + BACKFILL_ROWS_PER_QUERY * len(queries))):
        texts = zip(rows, corpus.texts(rows), strict=True)
        shim.import_file(write_export(store.sandbox, ({**corpus.fields(row), "content": text} for row, text in texts)))
    before = shim.pending()
    milliseconds, figures = timed(paced_recalls, shim, queries)
    if not (after := shim.pending()):
        raise SystemExit("the backfill ended before the recalls did")
    return figures | {"Rows written a second": 1000 * (before - after) / milliseconds}


def run(store: RealStore, options: Options) -> Iterator[Table]:
    resting, writing, backfilling = (store.queries.take(options.queries) for _ in range(3))
    with store.warm_shim() as shim:
        service = store.sandbox.service()
        progress("load: at rest")
        rest = paced_recalls(shim, resting)
        service.settle()
        ticks = f"CPU in {IDLE_SECONDS} idle seconds, ticks of {1000 // os.sysconf('SC_CLK_TCK')} ms"
        columns = {"At rest": rest | {ticks: service.ticks_during(IDLE_SECONDS)}}
        progress("load: beside writers")
        columns[f"Beside {options.writers} writers"] = beside_writers(store, shim, writing, options.writers)
        shim.drain()
        service.settle()
        progress("load: during a backfill")
        columns["During a backfill"] = during_backfill(store, shim, backfilling, options.model_rows)
    yield Table(f"Under load, {options.model_rows:,} rows", columns)
