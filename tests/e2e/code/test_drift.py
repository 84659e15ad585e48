"""A memory whose files are gone or rewritten says so, and is listed for review."""

import time

import pytest
from harness import wait_until
from harness.checkout import Checkout, source

RULE = "The exporter streams its rows, and never loads a table whole"
FILE = "src/export.py"


@pytest.fixture(params=["seen", "unseen"])
def ref(request, repo):
    """A rule for FILE. Either Remora sees the repository before it changes, or only afterwards."""
    repo.add(FILE, "src/other.py")
    stored = repo.remember(RULE, FILE, kind="rule")
    if request.param == "seen":
        assert repo.review() == {}
    return stored


def rewrite(repo, name="anew", file=FILE):
    repo.write(file, source(name))
    repo.commit()


def test_a_deletion_is_said_everywhere_until_the_file_returns(store, repo, ref):
    repo.remove(FILE)
    assert repo.review() == {ref: "gone"}
    assert "its files are gone" in repo.editor().start()
    assert "its files are gone" in repo.on_edit(FILE)
    assert "its files are gone" in store.shim(folder=repo.folder, tools="core").text("recall", query="exporter rows")
    for command in [("show", ref), ("list",), ("recall", "exporter"), ("why", FILE)]:
        assert "files gone" in repo.run(*command).stdout, command
    assert f"(gone: {FILE})" in repo.run("consolidate").stdout
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.review() == {}
    assert "outdated" not in repo.run("brief").stdout


def test_a_rewrite_counts_but_growth_and_formatting_do_not(repo, ref):
    text = (repo.folder / FILE).read_text()
    repo.write(FILE, source("added", 200) + text.replace("'", '"').replace(" = ", "=").replace("\n", "\r\n\t"))
    repo.commit()
    assert repo.review() == {}
    rewrite(repo)
    assert repo.review() == {ref: "rewritten"}
    assert "largely rewritten" in repo.on_edit(FILE)


def test_small_changes_add_up_also_across_a_rename(repo, ref):
    old, new = source("src_export.py").splitlines(True), source("anew").splitlines(True)
    repo.move(FILE, "src/dump.py")
    for replaced, expected in [(8, {}), (16, {}), (24, {ref: "rewritten"})]:
        repo.write("src/dump.py", "".join(new[:replaced] + old[replaced:]))
        repo.commit()
        assert repo.review() == expected


@pytest.mark.parametrize("change", [rewrite, lambda repo: repo.remove(FILE)], ids=["rewritten", "gone"])
@pytest.mark.parametrize("way", ["confirm", "edit", "restate"])
def test_standing_by_it_settles_it(repo, ref, change, way):
    change(repo)
    assert ref in repo.review()
    ways = {
        "confirm": ["consolidate", "--confirm", ref],
        "edit": ["edit", ref, "--text", "The exporter pages its rows"],
        "restate": ["store", RULE],
    }
    repo.run(*ways[way])
    assert "drift" not in repo.shown(ref)
    assert repo.review() == {}


def test_pinning_settles_nothing_and_a_confirmed_one_can_drift_again(repo, ref):
    rewrite(repo)
    repo.review()
    repo.run("pin", ref)
    repo.store.shim().call("lock_memory", ref=ref)
    assert repo.review() == {ref: "rewritten"}
    repo.run("consolidate", "--confirm", ref)
    assert repo.review() == {}
    rewrite(repo, "third")
    assert repo.review() == {ref: "rewritten"}


def test_retiring_takes_it_off_the_list(repo, ref):
    repo.remove("src")
    assert repo.review() == {ref: "gone"}
    repo.run("consolidate", "--retire", ref)
    assert repo.review() == {}
    assert RULE not in repo.run("brief").stdout


def test_folders_and_globs_go_with_their_last_file(repo):
    repo.add("db/a.sql", "db/b.sql", "src/main.py")
    refs = [repo.remember(f"Mind the order in {files}", files) for files in ["db/", "*.sql", "db/**"]]
    repo.remember("Mind both", "db/", "src/main.py")
    repo.remove("db/a.sql")
    assert repo.review() == {}
    repo.remove("db/b.sql")
    assert repo.review() == dict.fromkeys(refs, "gone")


def test_what_is_planned_untracked_or_was_gone_already_has_not_drifted(repo):
    repo.add("src/legacy.py", "local.cfg", "src/sparse.py")
    repo.remove("src/legacy.py")
    repo.write("scratch.py")
    for file in ["src/legacy.py", "src/planned.py", "scratch.py", "local.cfg", "src/sparse.py", "/etc/shop.conf"]:
        repo.remember(f"A note on {file}", file)
    assert repo.review() == {}
    (repo.folder / "scratch.py").unlink()
    repo.write(".gitignore", "local.cfg\n")
    repo.git("rm", "--cached", "local.cfg")
    repo.add("src/planned.py")
    (repo.folder / "src/sparse.py").unlink()
    assert repo.review() == {}


def test_a_file_of_another_branch_is_not_gone(repo):
    repo.git("switch", "--create", "feature")
    repo.add(FILE)
    repo.remember(RULE, FILE)
    assert repo.review() == {}
    repo.git("switch", "main")
    assert repo.review() == {}


def test_a_worktree_counts_once_it_is_merged(store, repo, ref):
    other = repo.remember("The other one caches", "src/other.py")
    repo.git("worktree", "add", "../side")
    side = Checkout(store, store.home / "side", make=False)
    side.remove(FILE)
    rewrite(side, file="src/other.py")
    assert side.review() == repo.review() == {}
    repo.git("merge", "side")
    assert repo.review() == side.review() == {ref: "gone", other: "rewritten"}


def test_a_memory_is_about_the_uncommitted_work_that_it_was_written_on(repo):
    repo.add(FILE, "old/legacy.py")
    time.sleep(1)  # So that git can tell that the commit came first.
    repo.write(FILE, source("anew"))
    (repo.folder / "old/legacy.py").unlink()
    time.sleep(0.05)
    repo.remember(RULE, FILE)
    repo.remember("We removed the legacy importer", "old/legacy.py")
    repo.commit()
    assert repo.review() == {}


def test_a_memory_is_about_the_work_of_its_own_turn(store, repo, monkeypatch):
    repo.add(FILE)
    editor = repo.editor()
    environment = {**store.environment(project="auto"), "CLAUDE_CODE_SESSION_ID": editor.conversation}
    monkeypatch.setattr(store, "environment", lambda **_: environment)
    shim = store.shim(folder=repo.folder)
    shim.store("We rewrite the exporter as a stream", kind="decision", files=[FILE])
    rewrite(repo)
    editor.say("Make the exporter stream its rows", "It streams now.")
    editor.stop()
    wait_until(lambda: list(store.home.glob(".remora/code/*.seen")), "the worker has looked")
    assert repo.review() == {}


def test_an_export_keeps_it(store, make_store, repo, ref):
    repo.remove(FILE)
    repo.review()
    repo.run("export", store.home / "all.jsonl")
    other = make_store("other")
    other.run("import", store.home / "all.jsonl")
    assert other.run_json("show", ref)["items"][0]["drift"] == "gone"
