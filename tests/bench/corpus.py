"""Generated memories and queries. Each is a function of its number alone.

Words are drawn from the 50,000 commonest of English at their real frequencies, which follow Zipf's law; the list is
that of the package wordfreq. A row has 12 to 48 of them and ends in an identifier of its own. Runs of 20 rows share a
subject of 8 rarer words, which make up a sixth of their text. A few words of the trade, such as "test", are each in
about a tenth of all rows. Every second run is a conversation, and three runs in four belong to one of 12 projects.
"""

import functools
import random
from datetime import UTC, datetime, timedelta
from typing import TypeAlias

import numpy as np
import wordfreq
from numpy.typing import NDArray

from shim import Json

VOCABULARY_SIZE = 50_000
SHORTEST, LONGEST = 12, 48
RUN_ROWS = 20
SUBJECT_WORDS = 8
SUBJECT_SHARE = 1 / 6
EVERYDAY_WORDS = 500  # The commonest words, which are no run's subject.
TRADE_WORDS = ("test", "error", "build", "file", "server", "user")
TRADE_FREQUENCY = 0.004
PROJECTS = 12
BLOCK_ROWS = 1000  # Rows are drawn this many at a time.
START = datetime(2024, 1, 1, tzinfo=UTC)
UNIMPORTED = 100_000_000  # The rows from here on are for storing one by one.
QUESTIONS = ("what do we know about {}?", "why did the {} change?", "how does {} work?", "{}", "please look into {}")

NO_WORD = VOCABULARY_SIZE  # Pads a row to the longest.

WordNumbers: TypeAlias = NDArray[np.int64]


@functools.cache
def vocabulary() -> tuple[list[str], NDArray[np.float64]]:
    """The words, commonest first, and the share of the text that each has."""
    known = wordfreq.get_frequency_dict("en")
    plain = (word for word in known if word.isascii() and word.isalpha())
    words = sorted(plain, key=lambda word: (-known[word], word))[:VOCABULARY_SIZE]
    frequencies = np.array([TRADE_FREQUENCY if word in TRADE_WORDS else known[word] for word in words])
    return words, frequencies / frequencies.sum()


def _draw(generator: np.random.Generator, shape: tuple[int, int], skipping: int = 0) -> WordNumbers:
    frequencies = vocabulary()[1][skipping:]
    return skipping + generator.choice(len(frequencies), shape, p=frequencies / frequencies.sum())


@functools.lru_cache(maxsize=16)
def _block(number: int) -> WordNumbers:
    generator = np.random.default_rng(number)
    shape = (BLOCK_ROWS, LONGEST)
    subjects = _draw(generator, (BLOCK_ROWS // RUN_ROWS, SUBJECT_WORDS), EVERYDAY_WORDS).repeat(RUN_ROWS, axis=0)
    on_subject = np.take_along_axis(subjects, generator.integers(SUBJECT_WORDS, size=shape), axis=1)
    words = np.where(generator.random(shape) < SUBJECT_SHARE, on_subject, _draw(generator, shape))
    words[np.arange(LONGEST) >= generator.integers(SHORTEST, LONGEST + 1, (BLOCK_ROWS, 1))] = NO_WORD
    return words


def word_numbers(rows: range) -> WordNumbers:
    """A line for each row, of places in the vocabulary."""
    first, skipped = divmod(rows.start, BLOCK_ROWS)
    blocks = [_block(number) for number in range(first, (rows.stop - 1) // BLOCK_ROWS + 1)]
    return np.concatenate(blocks)[skipped : skipped + len(rows)]


def sentences(rows: range) -> list[str]:
    words = np.array([*vocabulary()[0], ""], dtype=object)
    return [" ".join(line).rstrip() for line in words[word_numbers(rows)].tolist()]


def identifier(row: int) -> str:
    return f"OPS-{row:07d}"


def texts(rows: range) -> list[str]:
    return [f"{sentence} ({identifier(row)})" for row, sentence in zip(rows, sentences(rows), strict=True)]


def fields(row: int) -> Json:
    """What a row has in an export, besides its text and its vector."""
    run = row // RUN_ROWS
    record: Json = {"msg_id": str(row), "timestamp": (START + timedelta(seconds=30 * row)).isoformat()}
    if run % 2:
        record["metadata"] = {"session_id": f"conversation-{run}"}
    if run // 2 % 4:
        record["project_id"] = f"example.com/project-{run // 8 % PROJECTS}"
    return record


class Queries:
    """Queries that never repeat, since a query's vector is cached.

    Each has 4 to 8 words of one of the first `rows` rows, and every third has a word of the trade too.
    """

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._random = random.Random(rows)
        self._asked: set[str] = set()

    def take(self, count: int) -> list[str]:
        queries: list[str] = []
        while len(queries) < count:
            row = self._random.randrange(self._rows)
            words = self._random.sample(sentences(range(row, row + 1))[0].split(), self._random.randint(4, 8))
            if len(queries) % 3 == 0:
                words.append(self._random.choice(TRADE_WORDS))
            query = self._random.choice(QUESTIONS).format(" ".join(words))
            if query not in self._asked:
                self._asked.add(query)
                queries.append(query)
        return queries
