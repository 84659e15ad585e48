"""How often the 1-bit scan and its int8 rescoring find the ten rows that an exact float scan does.

The local model embeds every row, and no two are alike. The exact scan runs here, on the exported vectors. A query's
own vector comes the same way, from storing it for another agent. The service's ten are the trace's arm `meaning`.
"""

import base64
import json
import random
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import corpus
from importing import files_of, write_export
from options import Options
from report import Table, progress
from sandbox import Sandbox
from shim import AGENT

BEST = 10
LONGEST_BYTES = 600  # A longer text would also have vectors for its passages, which no export holds.


def rows_and_queries(options: Options) -> tuple[list[str], list[str]]:
    if options.texts is None:
        return corpus.sentences(range(options.model_rows)), corpus.Queries(options.model_rows).take(options.queries)
    lines = {line.strip() for line in options.texts.read_text().splitlines()}
    texts = sorted(line for line in lines if 0 < len(line.encode()) <= LONGEST_BYTES)
    if len(texts) < (needed := options.model_rows + options.queries):
        raise SystemExit(f"{options.texts} has {len(texts):,} different short lines, and {needed:,} are needed")
    chosen = random.Random(0).sample(texts, needed)
    return chosen[options.queries :], chosen[: options.queries]


def exported(sandbox: Sandbox, agent: str) -> tuple[list[int], list[str], NDArray[np.float32]]:
    """Ids, texts and vectors."""
    lines = sandbox.remora("export", "--only-agent", agent, "--embeddings").splitlines()
    rows = [record for record in map(json.loads, lines) if record["_type"] == "memory"]
    vectors = np.array([np.frombuffer(base64.b64decode(row["embedding_b64"]), "<f4") for row in rows])
    return [row["id"] for row in rows], [row["content"] for row in rows], vectors


def run(options: Options) -> Iterator[Table]:
    texts, questions = rows_and_queries(options)
    with Sandbox(options.programs, models_dir=options.models, redact_secrets=False) as sandbox, sandbox.shim() as shim:
        progress(f"agreement: embedding {len(texts):,} texts")
        for rows in files_of(range(len(texts))):
            shim.call("import_memories", input_path=str(write_export(sandbox, ({"content": texts[i]} for i in rows))))
        shim.import_file(write_export(sandbox, ({"content": text} for text in questions), "asker"))
        shim.drain()
        ids, _, vectors = exported(sandbox, AGENT)
        _, asked, directions = exported(sandbox, "asker")
        shared = []
        for question, direction in zip(asked, directions, strict=True):
            exact = {f"mem:{ids[row]}" for row in np.argpartition(vectors @ direction, -BEST)[-BEST:]}
            found = shim.recall(question, trace=True)["trace"]["arms"]["meaning"][:BEST]
            shared.append(len(exact & {row["ref"] for row in found}))
    figures = {"Top 10 in common, %": 100 * sum(shared) / (BEST * len(shared)), "The fewest in common": min(shared)}
    yield Table("Agreement with an exact scan", {f"{len(ids):,} rows": figures})
