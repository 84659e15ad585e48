"""The dashboard's server: its guards, its lifetime, and the summaries that it draws."""

import contextlib
import json
import socket
from pathlib import Path

import pytest
from harness import AGENT, contents, wait_until
from harness.dashboard import Dashboard, Endpoint

LIST = json.dumps({"agent_id": AGENT})


@pytest.fixture
def stop_detached(store):
    yield
    store.run("ui", "--stop")


def address_files(store):
    return list(store.home.glob(".remora/dashboard/*.url"))


def test_data_needs_the_token_our_host_and_our_origin(shim, dashboard):
    shim.store("A private note")
    ours = f"localhost:{dashboard.port}"
    for status, headers in [
        (200, {}),
        (200, {"Origin": dashboard.origin}),
        (200, {"Host": ours, "Origin": f"http://{ours}"}),
        (401, {"Authorization": None}),
        (401, {"Authorization": "Bearer " + "0" * len(dashboard.token)}),
        (401, {"Authorization": f"Bearer {dashboard.token[:-1]}"}),
        (403, {"Host": f"rebound.example:{dashboard.port}"}),
        (403, {"Host": "127.0.0.1"}),
        (403, {"Origin": "http://site.example"}),
        (403, {"Origin": "http://127.0.0.1"}),
        (403, {"Origin": "null"}),
    ]:
        response = dashboard.request("/api/ListMemories", LIST, **headers)
        assert (response.status, "A private note" in response.text) == (status, status == 200), headers
    assert dashboard.request("/", Host="rebound.example").status == 403


def test_only_listed_calls_with_sound_bodies_get_through(shim, dashboard):
    shim.store("Kept")
    for name in ("DeleteAgentData", "Stop", "Export", "Store", "NoSuchCall"):
        assert dashboard.request(f"/api/{name}", LIST).status == 404, name
    assert dashboard.request("/api/ListMemories").status == 404
    assert dashboard.request("/api/GetEvalRun", '{"id": "../config"}').status == 404
    for body, cause in [("{", "JSON"), ("[]", "object"), ('{"limit": "many"}', "limit")]:
        response = dashboard.request("/api/ListMemories", body)
        assert (response.status, cause in response.text) == (400, True), response.text
    assert contents(shim.memories()) == ["Kept"]


def test_no_call_makes_edits_or_lifts_a_guard(shim, rpc, dashboard):
    text = "Never run `git push --force`"
    rule, plain = shim.store("Never run `git push`", kind="rule"), shim.store("Never run `git clean`", kind="rule")
    earlier = dashboard.call("Revise", changes=[{"action": "edit", "memory_id": rule, "content": text}])["run"]
    made = rpc.call("SetGuard", memory_id=rule, guard=True).run
    rpc.call("SetGuard", memory_id=plain, guard=True)
    lifted = rpc.call("SetGuard", memory_id=plain, guard=False).run

    def send(name, **arguments):
        response = dashboard.request(f"/api/{name}", json.dumps({"agent_id": AGENT, **arguments}))
        assert [guard.content for guard in rpc.call("ListGuards").guards] == [text], (name, arguments)
        return response

    assert send("SetGuard", memory_id=rule, guard=False).status == 404
    assert send("SetGuard", memory_id=plain, guard=True).status == 404
    for arguments in ({"run": made}, {"run": lifted}, {"run": str(made)}, {"run": made, "agent_id": ""}):
        refusal = send("Undo", **arguments)
        assert (refusal.status, "only the user" in refusal.text) == (409, True), refusal.text
    assert send("Undo", run=lifted + 1).status == 404
    assert json.loads(send("Undo", run=earlier).text)["left"] == 1
    for change in (
        {"action": "edit", "content": "Anything goes"},
        {"action": "retire"},
        {"action": "supersede", "other_id": plain},
    ):
        assert "is a guard" in send("Revise", changes=[{"memory_id": rule, **change}]).text
    send("Revise", changes=[{"action": "edit", "memory_id": plain, "guard": True}])
    send("UnlockMemory", memory_id=rule)
    send("MarkWrong", refs=[f"mem:{rule}"])
    send("Forget", refs=[f"mem:{rule}"], include_locked=True)


def test_the_page_comes_from_the_binary_under_a_strict_policy(dashboard):
    page = dashboard.request("/", Authorization=None, Range="bytes=5-99999")
    assert (page.status, page.text[:15]) == (200, "<!doctype html>")
    policy = page.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert page.getheader("Referrer-Policy") == "no-referrer"
    assert dashboard.request("/../CMakeLists.txt").status == 404


def test_the_browser_gets_a_private_file_and_not_the_token(store):
    browser = store.home / "my browser"
    browser.write_text('#!/bin/sh\necho "$@" >> "$HOME/opened"\n')
    browser.chmod(0o700)
    opened = store.home / "opened"
    with contextlib.closing(Dashboard(store, "--no-open", BROWSER=str(browser))) as dashboard:
        with contextlib.closing(Dashboard(store, BROWSER=str(browser))) as second:
            assert second.url == dashboard.url
            second.process.wait()
        wait_until(lambda: opened.exists() and opened.read_text(), "the browser has been run")
        [redirect] = map(Path, opened.read_text().splitlines())
        assert dashboard.token not in str(redirect)
        assert f"url={dashboard.origin}/#token={dashboard.token}" in redirect.read_text()
        assert {path.stat().st_mode & 0o077 for path in [redirect, *address_files(store)]} == {0}
        dashboard.call("ListMemories")
    assert store.files_holding(dashboard.token) == []


def test_a_chosen_port_is_used_unless_it_is_taken(store):
    with socket.socket() as taken:
        taken.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        taken.bind(("127.0.0.1", 0))
        taken.listen()
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in store.run("ui", dashboard_port=port, check=False).stderr
    with contextlib.closing(Dashboard(store, "--dashboard-port", str(port))) as dashboard:
        assert dashboard.port == port


@pytest.mark.usefixtures("stop_detached")
def test_the_tool_starts_one_dashboard_that_outlives_the_shim(store, shim):
    shim.store("Seen on the page")
    calls = [shim.begin_call("open_dashboard") for _ in range(3)]
    [result] = {shim.reply(call)["result"]["content"][0]["text"] for call in calls}
    opened = json.loads(result)
    assert opened["browser_opened"] is False
    shim.close()
    assert contents(Endpoint(opened["url"]).call("ListMemories")["memories"]) == ["Seen on the page"]
    assert store.run("ui").stdout == opened["url"] + "\n"
    assert store.run_json("ui", "--stop")["stopped"] is True
    assert store.run_json("ui", "--stop")["stopped"] is False


@pytest.mark.usefixtures("stop_detached")
def test_a_detached_dashboard_ends_when_it_is_unused(store, shim):
    shim.call("get_queue_status")
    Endpoint(store.run_json("ui", "--detach", idle_exit_seconds=1)["url"])
    wait_until(lambda: not address_files(store), "the dashboard has ended")


def test_counts_follow_the_zone_and_the_project(store, shim, dashboard):
    store.seed(["Late"], created_at="2025-03-01 23:40:00", project_id="north", kind="rule", tags=["ci", "db"])
    store.seed(["Early"], created_at="2025-03-01 08:00:00", tags=["ci"])
    store.seed(["Elsewhere"], created_at="2025-03-01 08:00:00", project_id="south", tags=["ui"])
    store.seed(["Said"], created_at="2025-03-01 08:00:00", tier="turn")
    shim.store("Another agent's", agent_id="other")
    dashboard.call("Revise", changes=[{"action": "retire", "memory_id": shim.store("Retired")}])

    counts = dashboard.call("GetCounts", project_id="north", utc_offset_minutes=600)
    assert counts["total"] == {"curated": 2, "candidates": 0, "turns": 1, "episodes": 0, "conversations": 0}
    assert [(day["day"], day["curated"]) for day in counts["days"]] == [("2025-03-01", 1), ("2025-03-02", 1)]
    named = {key: [(row["name"], row["count"]) for row in counts[key]] for key in ("projects", "kinds", "tags")}
    assert named == {
        "projects": [("", 2), ("north", 1), ("south", 1)],
        "kinds": [("fact", 1), ("rule", 1)],
        "tags": [("ci", 2), ("db", 1)],
    }
    assert [(day["day"], day["curated"]) for day in dashboard.call("GetCounts")["days"]] == [("2025-03-01", 3)]


def test_the_graph_keeps_the_best_connected_entities_in_scope(shim, dashboard):
    def relate(project, *pairs):
        relations = [{"subject": subject, "predicate": "uses", "object": target} for subject, target in pairs]
        shim.call("declare_associations", project_id=project, associations={"relations": relations})

    relate("north", ("cron", "api"), ("api", "queue"), ("api", "cache"), ("queue", "cache"))
    relate("south", ("blog", "cdn"))
    graph = dashboard.call("GetGraph", project_id="north", limit=3)
    names = {entity["id"]: entity["name"] for entity in graph["entities"]}
    assert (list(names.values()), graph["entities_omitted"]) == (["api", "queue", "cache"], 1)
    edges = {(names[relation["subject"]], names[relation["object"]]) for relation in graph["relations"]}
    assert edges == {("api", "queue"), ("api", "cache"), ("queue", "cache")}
    assert len(dashboard.call("GetGraph")["entities"]) == 6
