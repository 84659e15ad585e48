import pytest
from harness.hooks import Editor
from harness.talk import Talk


@pytest.fixture(params=["with the model", "by words"])
def either_way(request):
    if request.param == "with the model":
        request.getfixturevalue("local_model")


@pytest.fixture
def say(store):
    """Captures a conversation in the project `shop`. Its turns start with the user's."""

    def say(*turns, ago=0):
        talk = Talk(store, ago=ago).say(*turns).capture()
        if store.settings["embedding_mode"] != "none":
            store.shim().wait_for_queue()
        return talk

    return say


@pytest.fixture
def editor(store):
    """Opens a new conversation in that project."""
    (store.home / "shop").mkdir(exist_ok=True)
    return lambda host="claude-code", **settings: Editor(store, host, store.home / "shop", **settings)


@pytest.fixture
def keep(store):
    """Stores a memory there as an agent would, and returns its ref."""
    shims = []

    def keep(content, kind="rule", **fields):
        shims[:] = shims or [store.shim()]
        return shims[0].call("store", content=content, kind=kind, project_id=str(store.home / "shop"), **fields)["ref"]

    return keep
