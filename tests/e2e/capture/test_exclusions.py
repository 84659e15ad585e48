"""CAPTURE_EXCLUDE: its spellings, the writes that it refuses, and how far it reaches."""

import json
import shutil

import pytest
from harness.capture import Claude, said, save
from harness.hooks import Editor, git, make_repository

SHOP = "example.com/acme/shop"


@pytest.fixture
def shop(store):
    return make_repository(store.home / "clients/acme", "git@example.com:acme/shop.git")


def configure(store, text):
    (store.home / ".remora").mkdir(mode=0o700, exist_ok=True)
    (store.home / ".remora/config.toml").write_text(text + "\n")


def talk(store, folder, words):
    writer = Claude(folder)
    save(writer.path(store.home / ".claude"), [writer.user(words)])


def is_refused(store, *arguments, **options):
    done = store.run(*arguments, check=False, **options)
    return done.returncode != 0 and "CAPTURE_EXCLUDE" in done.stderr


@pytest.mark.parametrize(
    "value",
    [
        '["~/other", "~/clients"]',
        '["~/Smith, Jones", "~/clients/**"]',
        '"""\n~/other,\n~/clients\n"""',
        '"${HOME}/clients"',
        '"~/other ~/clients"',
        '"~/other:~/clients"',
        '"example.com/globex/* example.com/acme/*"',
        '"clients"',
        '"**/clients"',
        '"Acme/Shop"',
        '"https://example.com/acme/"',
        '"https://example.com"',
        '"example.com/acme/shop.git"',
    ],
)
def test_ordinary_spellings_work(store, shop, value):
    for name in ("other", "Smith, Jones", "clients-welcome"):
        (store.home / name).mkdir()
    configure(store, f"capture_exclude = {value}")
    talk(store, shop, "private")
    talk(store, store.home / "clients-welcome", "public")
    assert store.run("import", "--history").stderr == ""
    assert said(store) == ["public"]


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ('capture_exclude = "~/cleints"', "no folder"),
        ('capture_exclude = "$WORK/clients"', "variable"),
        ('capture_exclude = "./clients"', "must begin"),
        ('capture_exclude = "~dana/clients"', "whole path"),
        ('capture_exclude = "example.com/acm?/shop"', "only *"),
        ('capture_exclued = "~/clients"', "not a setting"),
    ],
)
def test_what_can_match_nothing_is_reported(store, shop, line, word):
    configure(store, line)
    assert word in store.run("import", "--history").stderr
    doctor = store.run("doctor", check=False)
    assert doctor.returncode == 2
    assert word in doctor.stdout


def test_an_array_holds_only_strings(store):
    configure(store, 'capture_exclude = ["~/clients", 7]')
    assert "must be a string" in store.run("list", check=False).stderr
    configure(store, "")


def test_a_running_shim_refuses_every_write_and_still_reads_and_erases(store, shop):
    shim = store.shim(folder=shop, project="auto")
    earlier = shim.store("Stored earlier")
    configure(store, 'capture_exclude = "~/clients"')
    relation = {"subject": "HIDDEN", "predicate": "uses", "object": "tabs"}
    for tool, arguments in [
        ("store", {"content": "HIDDEN"}),
        ("store", {"content": "HIDDEN", "project_id": ""}),
        ("archive_episode", {"summary": "HIDDEN"}),
        ("update_memory", {"memory_id": earlier, "content": "HIDDEN"}),
        ("update_profile", {"profile": "HIDDEN"}),
        ("declare_associations", {"associations": {"relations": [relation]}}),
    ]:
        assert "CAPTURE_EXCLUDE" in shim.failure(tool, **arguments)
    assert store.files_holding("HIDDEN") == []
    assert shim.recall("earlier") == ["Stored earlier"]
    shim.call("delete_memory", memory_id=earlier)
    assert shim.memories() == []


def test_an_excluded_project_cannot_be_written_from_outside(store, shop):
    earlier = store.shim().store("Stored earlier", project_id=SHOP)
    store.run("files", "notes", "--project", SHOP)
    talk(store, store.home, "HIDDEN")
    configure(store, 'capture_exclude = "~/clients"')
    assert is_refused(store, "store", "HIDDEN", "--project", SHOP)
    assert is_refused(store, "edit", str(earlier), "--text", "HIDDEN")
    assert is_refused(store, "import", "--history", "--project", SHOP)
    update = json.dumps({"memory_id": earlier, "content": "HIDDEN"})
    assert "CAPTURE_EXCLUDE" in store.run("call", "update_memory", update, check=False).stdout
    [page] = [path for path in (store.home / "notes").rglob("*.md") if "Stored earlier" in path.read_text()]
    page.write_text(page.read_text().replace("Stored earlier", "HIDDEN"))
    assert is_refused(store, "files", "notes", "--project", SHOP)
    assert store.files_holding("HIDDEN") == []
    store.run("store", "Elsewhere", "--project", "other")
    store.run("forget", "--project", SHOP, "--yes")


def test_every_name_of_a_project_is_covered(store, shop):
    fork = make_repository(store.home / "fork", "https://example.com/me/shop")
    git(fork, "remote", "add", "upstream", f"https://{SHOP}")
    store.run("project", "alias", SHOP, "codename")
    store.configure(capture_exclude="example.com/acme")
    assert is_refused(store, "store", "HIDDEN", folder=fork)
    for name in ("example.com/me/shop", "codename"):
        assert is_refused(store, "store", "HIDDEN", "--project", name)
    assert is_refused(store, "store", "HIDDEN", folder=shop, capture_exclude="codename")


@pytest.mark.parametrize("pattern", ["~/clients", "example.com/acme/*"])
def test_a_removed_worktree_stays_covered(store, shop, pattern):
    store.configure(capture_exclude=pattern)
    worktree = store.home / "trees/fix"
    git(shop, "worktree", "add", worktree)
    Editor(store, folder=worktree).start()
    talk(store, worktree / "src", "HIDDEN")
    git(shop, "worktree", "remove", worktree)
    assert store.run_json("import", "--history")["skipped"] == {"excluded": 1}


def test_a_deleted_worktree_that_only_git_knows_is_covered(store, shop):
    git(shop, "worktree", "add", store.home / "fix")
    talk(store, store.home / "fix", "HIDDEN")
    shutil.rmtree(store.home / "fix")
    assert store.run_json("import", "--history", capture_exclude="~/clients")["skipped"] == {"excluded": 1}


def test_the_service_is_not_told_of_an_excluded_project(store, shop):
    store.run("store", "Prefers short answers", "--kind", "preference")
    git(shop, "remote", "add", "upstream", "https://example.com/globex/shop")
    assert "short answers" in Editor(store, folder=shop, capture_exclude="~/clients").start()
    assert store.sql("SELECT name FROM aliases") == []
    Editor(store, folder=shop).start()
    assert store.sql("SELECT name FROM aliases") != []
