import pytest
from harness.checkout import Checkout


@pytest.fixture
def repo(store):
    return Checkout(store, store.home / "api")
