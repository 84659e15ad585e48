"""What the commands say to someone who has only just imported their conversations."""

import re

from harness import wait_until
from harness.talk import Talk


def talked(store):
    return Talk(store).say("Look into the billing totals", "They were off by a cent.").capture()


def issues(store):
    return {issue["type"]: issue["severity"] for issue in store.run_json("doctor", check=False)["issues"]}


def test_an_empty_list_points_to_the_captured_turns(store):
    assert "No memories" in store.run("list").stderr
    talked(store)
    said = store.run("list").stderr
    assert "No memories" not in said
    assert "`remora list --tier turn`" in said


def test_an_episode_is_shown_with_its_project_and_conversation(store, shim):
    talk = talked(store)
    shown = store.run("show", "ep:1").stdout
    assert re.search(rf"^Project +{re.escape(talk.project)}$", shown, re.MULTILINE)
    assert re.search(rf"^Conversation +{talk.id}$", shown, re.MULTILINE)
    shim.call("archive_episode", summary="Moved the blog", project_id="blog")
    [written] = store.run_json("show", "ep:2")["items"]
    assert (written["project_id"], "conversation" in written) == ("blog", False)


def test_the_store_tool_answers_with_its_ref_and_scope(shim):
    for project, scope in [("shop", "shop"), ("", "global")]:
        result = shim.call("store", content=f"Ships on Tuesdays, in {scope}", project_id=project)
        assert (result["ref"], result["scope"]) == (f"mem:{result['id']}", scope)


def test_doctor_asks_for_no_profile(store, shim):
    talked(store)
    assert "missing_profile" in {issue["type"] for issue in shim.call("check_health")["issues"]}
    for options in ([], ["--fix"]):
        assert "profile" not in store.run("doctor", *options).stdout
        report = store.run_json("doctor", *options)
        assert report["severity_summary"]["info"] == [issue["severity"] for issue in report["issues"]].count("info")


def test_doctor_warns_of_a_missing_vector_only_if_none_is_on_its_way(store, embedder, shim):
    shim.store("automobile tyres")
    shim.call("archive_episode", summary="Changed the tyres")
    wait_until(lambda: shim.call("get_queue_status")["pending"] == 0, "all is embedded")
    store.sql("DELETE FROM vectors")
    store.sql(
        "INSERT INTO tasks (agent_id, kind, subject, state, due_us, failures, last_error) "
        "SELECT agent_id, 'embed', prefix || id, 'waiting', 4e15, 0, '' FROM memories, "
        "(SELECT 'mem:' AS prefix UNION SELECT 'ep:')"
    )
    found = issues(store)
    assert (found["embedding_queued"], found["episode_embedding_queued"]) == ("info", "info")
    assert store.run_json("doctor")["status"] == "healthy"

    embedder.down = True
    assert issues(store)["null_embedding"] == "critical"
    embedder.down = False
    store.sql("DELETE FROM tasks WHERE subject = 'mem:1'")
    wait_until(lambda: issues(store)["null_embedding"] == "warn", "the embedder is known to be back")
    assert "embedding_queued" not in issues(store)
