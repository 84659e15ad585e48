"""What the command line chose, as the parts see it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    programs: Path
    against: Path | None
    models: Path
    sizes: list[int]
    model_rows: int
    queries: int
    writers: int
    megabytes: int
    texts: Path | None
    soak_calls: int
    database_url: str
