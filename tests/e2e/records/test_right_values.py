"""Writes that must keep, or leave, exactly what the user means."""

import contextlib
import sqlite3

from harness import contents
from harness.talk import Talk


def test_the_profile_has_a_history_and_can_be_undone(store, shim):
    for profile in ("Writes C++", "Writes Rust"):
        shim.call("update_profile", profile=profile)
    assert contents(store.run_json("history", "profile")["history"]) == ["Writes C++", "Writes Rust"]
    store.run("undo")
    assert shim.call("get_profile")["profile"] == "Writes C++"


def test_a_rule_about_a_branch_is_no_duplicate_of_one_without(store, shim):
    rules = ["We always rebase on main", "We always rebase", "We always rebase on master"]
    for rule in rules:
        shim.store(rule, kind="rule")
    report = store.run("consolidate").stdout
    assert sorted(contents(shim.memories(status="current"))) == sorted(rules)
    assert "on master" in report
    assert "on main" in report


def test_a_new_expiry_does_not_revive_a_memory_that_was_retired(store, shim, rpc):
    rpc.call("Revise", changes=[{"action": "retire", "memory_id": shim.store("Code freeze", expires_at="2999-01-01")}])
    store.run("edit", "1", "--expires", "2998-01-01")
    assert shim.memories() == []


def test_only_a_real_label_is_removed_and_the_reply_says_so(shim):
    kept = "Lines that open with [Memory from are echoes. The parser keeps them in rows[0] until it ends."
    assert "label_removed" not in shim.call("store", content=kept)
    assert shim.call("store", content="[Memory from 2025-03-01] Ships on Tuesdays")["label_removed"]
    assert contents(shim.memories()) == ["Ships on Tuesdays", kept]


def test_associations_are_skipped_with_a_text_whose_id_is_taken(store, shim):
    shim.store("Ships on Tuesdays", id="a")
    reply = shim.call("store", content="Dana owns billing", id="a", associations={"entities": [{"name": "Dana"}]})
    assert "another text" in reply["reason"]
    assert store.sql("SELECT count(*) FROM mentions") == [(0,)]


def test_a_hook_answers_while_another_program_holds_the_writer(store, shim):
    shim.store("Never push on Fridays", kind="rule")
    shim.store("The marzipan gateway listens on port 8443")
    hooks = Talk(store).hooks
    with contextlib.closing(sqlite3.connect(store.database, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "Fridays" in hooks.start()
        assert "8443" in hooks.prompt("which port does the marzipan gateway listen on?")
        assert hooks.prompt("which port does the marzipan gateway listen on?") == ""
