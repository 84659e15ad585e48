"""Memories follow their files to new names."""

import pytest
from harness import wait_until
from harness.checkout import Checkout, source
from harness.hooks import git

WARNING = "Totals are in cents, and rounding them breaks the ledger"


@pytest.fixture(params=["seen", "unseen"])
def look(request, repo):
    """Either Remora sees the repository before it changes, or only afterwards."""
    return repo.review if request.param == "seen" else lambda: None


def test_a_start_finds_a_rename_from_between_two_conversations(repo):
    repo.add("src/billing.py")
    repo.remember(WARNING, "src/billing.py")
    repo.move("src/billing.py", "src/invoice.py")
    assert repo.on_edit("src/invoice.py") == ""
    editor = repo.editor()
    editor.start()
    assert WARNING in wait_until(lambda: editor.edit("src/invoice.py"), "the warning has followed")


def test_the_end_of_a_turn_finds_a_rename_that_is_only_staged(repo):
    repo.add("src/billing.py")
    repo.remember(WARNING, "src/billing.py")
    editor = repo.editor()
    repo.git("mv", "src/billing.py", "src/invoice.py")
    editor.say("Rename the billing module to invoice", "It is renamed.")
    editor.stop()
    assert WARNING in wait_until(lambda: repo.on_edit("src/invoice.py"), "the warning has followed")


def test_a_chain_is_followed_and_is_no_edit(store, repo, look):
    repo.add("src/a.py")
    ref = repo.remember(WARNING, "src/a.py")
    changed = store.sql("SELECT changed_us FROM memories")
    look()
    repo.move("src/a.py", "src/b.py")
    repo.write("src/b.py", source("src_a.py") + source("more", 5))
    repo.move("src/b.py", "lib/größe [1].py")
    assert repo.review() == repo.review() == {}
    assert repo.shown(ref)["files"] == ["lib/größe [1].py", "src/b.py", "src/a.py"]
    assert WARNING in repo.on_edit("lib/größe [1].py")
    assert store.sql("SELECT changed_us FROM memories") == changed


@pytest.mark.parametrize(
    ("pattern", "follows"),
    [
        ("services/billing", "apps/pay"),
        ("services/billing/", "apps/pay"),
        ("billing", "apps/pay"),
        ("/services/billing", "apps/pay"),
        ("services/billing/**/*.py", "apps/pay/**/*.py"),
        ("services/billing/tax/rates.py", "apps/pay/tax/rates.py"),
    ],
)
def test_a_moved_folder_is_followed(repo, look, pattern, follows):
    repo.add("services/billing/main.py", "services/billing/tax/rates.py", "apps/web/page.py")
    ref = repo.remember(WARNING, pattern)
    look()
    repo.move("services/billing", "apps/pay")
    assert repo.review() == {}
    assert repo.shown(ref)["files"][0] == follows
    assert WARNING in repo.on_edit("apps/pay/tax/rates.py")
    assert repo.on_edit("apps/web/page.py") == ""


def test_a_folder_that_moves_bit_by_bit_is_followed(repo):
    names = [f"part{n}.py" for n in range(5)]
    repo.add(*(f"old/{name}" for name in names))
    repo.remember(WARNING, "old/")
    for name in names:
        assert repo.review() == {}
        repo.move(f"old/{name}", f"new/{name}")
    assert repo.review() == {}
    assert WARNING in repo.on_edit("new/part0.py")


def test_a_warning_does_not_spread(repo, look):
    repo.add(*(f"src/other{n}.py" for n in range(8)), "src/util/money.py", "db/a.py", "db/b.py", "db/c.py", "x/top.py")
    repo.remember(WARNING, "src/util/", "db/", "x/top.py")
    look()
    repo.move("src/util/money.py", "src/money.py")
    repo.move("db/a.py", "web/a.py")
    repo.move("x/top.py", "top.py")
    assert repo.review() == {}
    fired = {f for f in ["src/money.py", "src/other1.py", "web/a.py", "top.py", "y/top.py"] if repo.on_edit(f)}
    assert fired == {"src/money.py", "top.py"}


def test_a_rename_of_the_name_before_its_file_existed_is_not_followed(repo):
    repo.add("src/a.py")
    repo.git("mv", "src/a.py", "src/b.py")
    repo.commit("Move", "--date=2020-01-01T00:00:00Z")
    repo.write("src/a.py", source("second"))
    repo.commit()
    ref = repo.remember(WARNING, "src/a.py")
    assert repo.review() == {}
    assert repo.shown(ref)["files"] == ["src/a.py"]


def test_a_branch_with_the_old_name_keeps_its_warnings(repo):
    repo.add("src/old.py")
    repo.remember(WARNING, "src/old.py")
    repo.git("branch", "release")
    repo.move("src/old.py", "src/new.py")
    repo.remember("Written after the rename", "src/new.py")
    assert repo.review() == {}
    repo.git("switch", "release")
    assert WARNING in repo.on_edit("src/old.py")
    assert repo.review() == {}
    assert "Written after the rename" in repo.on_edit("src/old.py")
    repo.git("switch", "main")
    assert repo.review() == {}
    assert WARNING in repo.on_edit("src/new.py")


def test_a_rename_in_a_worktree_holds_in_both(store, repo):
    repo.add("src/old.py")
    repo.remember(WARNING, "src/old.py")
    repo.review()
    repo.git("worktree", "add", "../side")
    side = Checkout(store, store.home / "side", make=False)
    side.move("src/old.py", "src/new.py")
    assert side.review() == repo.review() == {}
    assert WARNING in side.on_edit("src/new.py")
    assert WARNING in repo.on_edit("src/old.py")


def test_the_last_seen_commit_may_be_pruned(repo):
    repo.add("src/old.py", "src/core.py")
    repo.remember(WARNING, "src/old.py")
    core = repo.remember("The core keeps no state", "src/core.py")
    repo.review()
    seen = repo.head()
    repo.commit("Reworded", "--amend")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    with pytest.raises(Exception, match="cat-file"):
        repo.git("cat-file", "-e", seen)
    repo.write("src/core.py", source("anew"))
    repo.move("src/old.py", "src/new.py")
    assert repo.review() == {core: "rewritten"}
    assert WARNING in repo.on_edit("src/new.py")


def test_global_memories_and_excluded_projects_are_left_alone(store, repo):
    repo.add("src/old.py")
    own = repo.remember(WARNING, "src/old.py")
    everywhere = repo.run_json("store", "Holds in every repository", "--global", "--file", "src/old.py")["ref"]
    repo.move("src/old.py", "src/new.py")
    repo.editor(capture_exclude="example.org/shop/*").start()
    repo.review(capture_exclude="example.org/shop/*")
    assert repo.shown(own)["files"] == ["src/old.py"]
    assert not (store.home / ".remora/code").exists()
    repo.review()
    assert repo.shown(own)["files"] == ["src/new.py", "src/old.py"]
    assert repo.shown(everywhere)["files"] == ["src/old.py"]
    [notes] = (store.home / ".remora/code").iterdir()
    assert "src" not in notes.read_text()


def test_a_repository_runs_no_program_and_its_settings_change_nothing(store, repo):
    repo.add("src/old.py")
    ref = repo.remember(WARNING, "src/old.py")
    repo.write(".gitattributes", "*.py diff=own filter=own\n")
    repo.move("src/old.py", "src/new.py", "Name it for what it does")
    program = store.home / "program"
    program.write_text(f"#!/bin/sh\necho ran >> {store.home}/ran\n")
    program.chmod(0o755)
    for key in ["core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"]:
        repo.git("config", key, program)
    settings = {"color.ui": "always", "log.showSignature": "true", "diff.renames": "false", "log.decorate": "full"}
    settings |= {"format.pretty": "oneline", "i18n.logOutputEncoding": "UTF-16", "diff.orderFile": "/missing"}
    for key, value in settings.items():
        git(store.home, "config", "--file", ".gitconfig", key, value)
    repo.write("src/new.py", source("src_old.py") + "uncommitted = True\n")
    why = repo.run_json("why", "src/new.py")
    assert [commit["subject"] for commit in why["commits"]] == ["Name it for what it does", "Add src/old.py"]
    assert repo.shown(ref)["files"] == ["src/new.py", "src/old.py"]
    assert not (store.home / "ran").exists()
    repo.git("diff")
    assert (store.home / "ran").exists()
