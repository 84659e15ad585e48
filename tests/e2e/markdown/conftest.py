"""The folders that the tests of `remora files` start from."""

import pytest
from harness.notes import THREE, Notes


@pytest.fixture
def empty(store, tmp_path):
    return Notes(store, tmp_path / "my nötes")


@pytest.fixture
def notes(empty):
    """Three facts, which have the ids 1 to 3, and a folder that holds them."""
    for text in THREE:
        empty.shim.store(text)
    empty.sync()
    return empty
