"""`remora why`."""

import os
import shutil

import pytest
from harness.capture import Claude, save
from harness.checkout import Checkout, source
from harness.hooks import git

PROJECT = "example.org/shop/api"


def converse(repo, request, file):
    talk = Claude(repo.folder)
    edit = {"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": str(repo.folder / file)}}
    lines = [talk.user(request), talk.assistant(edit), talk.result("ok"), talk.assistant("Each line is rounded once.")]
    repo.run("import", save(repo.store.home / f"{talk.id}.jsonl", lines))


def texts(rows, key="content"):
    return sorted(row[key] for row in rows)


def test_it_gives_memories_commits_and_conversations_under_every_name(repo):
    repo.write("src/billing.py")
    repo.commit("Count in cents\n\nFloats lost a cent in March.\n\nSigned-off-by: Ann <ann@example.com>")
    repo.add("src/other.py")
    converse(repo, "Fix the rounding of invoice totals", "src/billing.py")
    converse(repo, "Tidy the other module a little", "src/other.py")
    repo.remember("Never round twice", "src/billing.py")
    repo.remember("Sources have type hints", "src/**/*.py", kind="rule")
    repo.remember("We kept the tax table in billing.py.", kind="decision")
    repo.remember("The other one caches", "src/other.py")
    for text in ["See test_billing.py", "See lib/billing.py", "See billing.pyi"]:
        repo.remember(text, kind="decision")
    repo.run("store", "Of another project", "--project", "elsewhere", "--file", "src/billing.py")
    repo.move("src/billing.py", "src/invoice.py", "Name it for what it makes")

    why = repo.run_json("why", "invoice.py", folder=repo.folder / "src")
    assert (why["file"], why["earlier_names"], why["notes"]) == ("src/invoice.py", ["src/billing.py"], [])
    assert texts(why["warnings"]) == ["Never round twice"]
    assert texts(why["rules"]) == ["Sources have type hints"]
    assert texts(why["decisions"]) == ["We kept the tax table in billing.py."]
    assert [(commit["subject"], commit["reason"]) for commit in why["commits"]] == [
        ("Name it for what it makes", ""),
        ("Count in cents", "Floats lost a cent in March."),
    ]
    assert texts(why["conversations"], "title") == ["Fix the rounding of invoice totals"]
    assert "history_missing" not in why

    text = repo.store.run("why", repo.folder / "src/invoice.py").stdout
    print(text)
    parts = ["(earlier src/billing.py)", "round twice", "type hints", "tax table", "Floats lost", "rounded once"]
    assert sorted(parts, key=text.index) == parts
    folder = repo.run_json("why", "src/", "--limit", "2")
    assert (len(folder["warnings"]), len(folder["conversations"]), folder["omitted"]) == (2, 2, {"commits": 1})


def test_a_name_that_many_files_have_is_no_mention_and_a_copy_has_its_own_past(repo):
    repo.add("a/index.ts")
    repo.write("b/index.ts", source("a_index.ts"))
    repo.commit("Start b from a")
    repo.remember("Exports go in index.ts", kind="decision")
    repo.remember("The router is in b/index.ts", kind="decision")
    why = repo.run_json("why", "b/index.ts")
    assert texts(why["decisions"]) == ["The router is in b/index.ts"]
    assert texts(why["commits"], "subject") == ["Start b from a"]


def test_an_imported_commit_is_shown_once_and_does_not_drift(store, repo):
    repo.add("a.py")
    imported = {"kind": "decision", "project_id": PROJECT, "files": ["a.py"]}
    store.seed(["Add a.py, because it was missing"], metadata={"commit": repo.head()}, **imported)
    store.seed(["From a branch\n\nIt was slow."], metadata={"commit": "f" * 40}, **imported)
    repo.remove("a.py")
    why = repo.run_json("why", "a.py")
    assert why["decisions"] == []
    assert texts(why["commits"], "subject") == ["Add a.py", "From a branch", "Remove a.py"]
    assert repo.review() == {}


def test_a_commit_message_cannot_drive_the_terminal(repo):
    repo.write("-a.py")
    repo.commit("Red \x1b[31m\n\nTitle \x1b]0;x\x07")
    text = repo.run("why", "./-a.py").stdout
    assert "Title" in text
    assert "\x1b" not in text


def test_what_is_missing_is_said_and_the_rest_works(store, repo):
    repo.add("a.py")
    repo.add("b.py")
    git(store.home, "clone", "--depth=1", f"file://{repo.folder}", "shallow")
    git(store.home, "init", "empty")
    (store.home / "plain").mkdir()
    for name, says in [("shallow", "shallow clone"), ("empty", "no commits"), ("plain", "not in a git repository")]:
        place = Checkout(store, store.home / name, make=False)
        place.run("store", f"Mind a.py in {name}", "--kind", "warning", "--project", ".", "--file", "a.py")
        text = place.run("why", "a.py").stdout
        assert says in text
        assert f"Mind a.py in {name}" in text
        assert place.review() == {}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository_is_read_only_once_it_is_trusted(store, repo):
    repo.add("a.py")
    shutil.chown(repo.folder, 12345)
    assert "safe.directory" in repo.run_json("why", "a.py")["history_missing"]
    git(store.home, "config", "--file", ".gitconfig", "safe.directory", repo.folder)
    assert len(repo.run_json("why", "a.py")["commits"]) == 1


@pytest.mark.parametrize(
    ("file", "says"), [("typo.py", "there is no"), (".", "whole project"), ("../x.py", "neither"), ("", "name a file")]
)
def test_bad_input_is_named(repo, file, says):
    done = repo.run("why", file, check=False)
    assert done.returncode != 0
    assert says in done.stderr
