"""Recall with the real models, on a store that `fill_with_real_vectors` makes from generated sentences.

One sentence is embedded for every 25 rows. Every query is new, so the model embeds each. The embedding time comes
from the traces of further queries, since a trace costs time of its own.
"""

import contextlib
from collections.abc import Iterator

import corpus
from importing import fill_with_real_vectors, sentences_for
from options import Options
from report import Figures, Table, progress
from sandbox import Sandbox
from shim import Shim
from timing import p50, p95

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
WARM_UP = 5


class RealStore:
    def __init__(self, sandbox: Sandbox, rows: int) -> None:
        progress(f"embedding {sentences_for(rows):,} sentences for {rows:,} rows")
        fill_with_real_vectors(sandbox, corpus.sentences(range(sentences_for(rows))), rows, corpus.fields)
        sandbox.stop()
        self.sandbox = sandbox
        self.queries = corpus.Queries(sentences_for(rows))

    @contextlib.contextmanager
    def warm_shim(self, **settings: object) -> Iterator[Shim]:
        """Of a new service that has `settings` too, has loaded what it needs and is quiet."""
        usual = self.sandbox.settings
        self.sandbox.settings = usual | settings
        try:
            with self.sandbox.shim() as shim:
                shim.time_recalls(self.queries.take(WARM_UP), deep=True)
                self.sandbox.service().settle()
                yield shim
        finally:
            self.sandbox.stop()
            self.sandbox.settings = usual

    def recalls(self, shim: Shim, count: int, *, deep: bool) -> Figures:
        times, results = shim.time_recalls(self.queries.take(count), deep=deep)
        _, traced = shim.time_recalls(self.queries.take(max(1, count // 4)), deep=deep, trace=True)
        timings = [result["trace"]["timing_ms"] for result in traced]
        figures = {
            "Recall p50, ms": p50(times),
            "Recall p95, ms": p95(times),
            "Embedding the query p50, ms": p50([timing["embed"] for timing in timings]),
            f"Queries answered, of {count}": sum(bool(result["messages"]) for result in results),
            "The service's peak memory, MiB": self.sandbox.service().peak_mib(),
        }
        if reranks := [timing["rerank"] for timing in timings if "rerank" in timing]:
            figures["Reranking p50, ms"] = p50(reranks)
        return figures


def run(store: RealStore, options: Options) -> Iterator[Table]:
    progress("model: timing recalls")
    with store.warm_shim() as shim:
        columns = {
            "Default": store.recalls(shim, options.queries, deep=False),
            "`deep`": store.recalls(shim, options.queries, deep=True),
        }
    with store.warm_shim(rerank_model=RERANKER) as shim:
        columns["`deep`, with the reranker"] = store.recalls(shim, max(1, options.queries // 4), deep=True)
    yield Table(f"The local model, {options.model_rows:,} rows", columns)
