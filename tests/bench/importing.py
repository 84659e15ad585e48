"""Getting generated rows into a store, through export files."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sandbox import Sandbox
from shim import AGENT, Json, Shim
from timing import wait_until

FILE_ROWS = 10_000
ROWS_PER_SENTENCE = 25
UNKNOWN_LETTER = "ᚠ"  # The model reads any word that holds it as the same unknown token.


def files_of(rows: range) -> Iterator[range]:
    return (rows[first : first + FILE_ROWS] for first in range(0, len(rows), FILE_ROWS))


def write_export(sandbox: Sandbox, memories: Iterable[Json], agent: str = AGENT) -> Path:
    """Replaces the file of the last call."""
    path = sandbox.home / "import.jsonl"
    with path.open("w") as file:
        file.writelines(json.dumps({"_type": "memory", "agent_id": agent, **memory}) + "\n" for memory in memories)
    return path


def sentences_for(rows: int) -> int:
    """How many sentences `fill_with_real_vectors` should be given."""
    return max(1, rows // ROWS_PER_SENTENCE)


def fill_with_real_vectors(sandbox: Sandbox, sentences: list[str], rows: int, fields: Callable[[int], Json]) -> None:
    """Gives the agent `rows` rows that have the local model's true vectors, while embedding only `sentences`.

    The service embeds those for another agent, each with an unknown word after it, and they are exported. The rows
    repeat them in turn, and differ in that word alone. So each has exactly the vector that the model would give it,
    and the import, which embeds a sample of each file again, adopts them. Rows that share a sentence share a vector.
    """
    with sandbox.shim() as shim:
        shim.import_file(write_export(sandbox, ({"content": f"{text} {UNKNOWN_LETTER}"} for text in sentences), "seed"))
        shim.drain()
        exported = map(json.loads, sandbox.remora("export", "--only-agent", "seed", "--embeddings").splitlines())
        seeds = [record for record in exported if record["_type"] == "memory"]

        def copy(row: int) -> Json:
            seed = seeds[row % len(seeds)]
            return {**fields(row), "content": f"{seed['content']}{row}", "embedding_b64": seed["embedding_b64"]}

        for part in files_of(range(rows)):
            shim.import_file(write_export(sandbox, map(copy, part)))
            await_adoption(shim)


def await_adoption(shim: Shim) -> None:
    """Waits for an empty queue. Vectors that were refused would each become a task, and take hours."""

    def adopted() -> bool:
        pending = shim.pending()
        if pending > 100:
            raise SystemExit("the imported vectors were not adopted")
        return not pending

    wait_until(adopted, "the imported vectors are adopted")
