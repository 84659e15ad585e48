"""A shim that is started outside the project, and asks the editor which folder is open."""

import pytest
from harness import BIN, MODERN, payload
from harness.hooks import make_repository
from harness.shim import Shim

API, WEB = "example.com/shop/api", "example.com/shop/web"


@pytest.fixture
def api(store):
    return make_repository(store.home / "café 100%", "git@example.com:shop/api.git")


@pytest.fixture
def web(store):
    return make_repository(store.home / "web", "git@example.com:shop/web.git")


@pytest.fixture
def start(store):
    def start(roots=None, folder=None, revision="2025-11-25", capable=True, **settings):
        command = [BIN / "remora-mcp", "--project", "auto", "--workspace", "roots"]
        shim = store.adopt(Shim(command, store.environment(**settings), folder or store.home, revision))
        shim.roots = roots
        shim.handshake(**({"roots": {"listChanged": True}} if capable else {}))
        return shim

    return start


def projects(store):
    return [project for (project,) in store.sql("SELECT project_id FROM memories ORDER BY id")]


def question(shim):
    return shim.receive(lambda message: message.get("method") == "roots/list")["id"]


def answer(shim, question_id, folder):
    shim.send({"jsonrpc": "2.0", "id": question_id, "result": {"roots": [{"uri": folder.as_uri()}]}})


@pytest.mark.parametrize("start_of_uri", ["file://", "file://localhost", "vscode-remote://wsl%2Bubuntu", None])
def test_the_first_root_that_is_a_folder_here_is_the_project(store, start, api, web, start_of_uri):
    uri = api.as_uri().replace("file://", start_of_uri) if start_of_uri else str(api)
    elsewhere = [web.as_uri().replace("file://", other) for other in ("https://example.com", "file://other-host")]
    shim = start([*elsewhere, "file:///not/here", 7, uri, web.as_uri()], folder=web)
    shim.store("Amounts are in cents", files=[str(api / "billing.cc")])
    assert projects(store) == [API]
    assert shim.memories()[0]["files"] == ["billing.cc"]


def test_it_asks_again_only_when_the_roots_have_changed(store, start, api, web):
    shim = start([api.as_uri()])
    shim.store("One")
    shim.roots = [web.as_uri()]
    shim.store("Two")
    shim.notify("notifications/roots/list_changed")
    shim.store("Three")
    assert projects(store) == [API, API, WEB]
    shim.roots = []
    shim.notify("notifications/roots/list_changed")
    assert "project_id is required" in shim.refusal("store", content="Four")


def test_an_answer_that_a_change_has_overtaken_is_passed_over(store, start, api, web):
    shim = start()
    call = shim.begin_call("store", content="One")
    stale = question(shim)
    shim.notify("notifications/roots/list_changed")
    fresh = question(shim)
    answer(shim, stale, api)
    answer(shim, fresh, web)
    assert payload(shim.reply(call))["result"] == "stored"
    assert projects(store) == [WEB]


def test_without_a_folder_only_what_is_global_is_read_and_a_write_must_name_its_project(store, start, web):
    shim = start([], folder=web)
    for tool, arguments in [("store", {"content": "One"}), ("archive_episode", {"summary": "One"})]:
        assert "named no open folder" in shim.refusal(tool, **arguments)
    shim.store("Tags are signed everywhere", project_id="")
    shim.store("Tags are not signed on the web", project_id=WEB)
    assert shim.recall("tags signed") == ["Tags are signed everywhere"]
    assert len(shim.recall("tags signed", project_id="*")) == 2


def test_a_refusal_is_asked_again_and_a_late_answer_still_counts(store, start, api):
    shim = start()
    call = shim.begin_call("store", content="One")
    shim.send({"jsonrpc": "2.0", "id": question(shim), "error": {"code": -32603, "message": "Not ready"}})
    assert shim.reply(call)["result"]["isError"]
    assert "project_id is required" in shim.refusal("store", content="One")
    answer(shim, question(shim), api)
    shim.store("One")
    assert projects(store) == [API]


@pytest.mark.parametrize("revision", ["2025-11-25", MODERN])
def test_an_editor_that_cannot_be_asked_has_the_repository_that_it_started_the_shim_in(store, start, api, revision):
    shim = start(folder=api, revision=revision, capable=False)
    shim.store("One")
    assert (projects(store), shim.unread) == ([API], [])
    assert "project_id is required" in start(revision=revision, capable=False).refusal("store", content="Two")


def test_an_excluded_root_takes_no_write(start, api):
    shim = start([api.as_uri()], capture_exclude=str(api))
    assert "CAPTURE_EXCLUDE" in shim.failure("store", content="One", project_id="")
