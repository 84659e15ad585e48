"""The spool's worker, on entries that are written here as a hook would write them."""

import contextlib
import fcntl
import os
import subprocess

from harness import AGENT, BIN, PATIENCE, wait_until
from harness.capture import Claude, append, lines_of, projects, said, save


def note(store, transcript, /, long_ago=False, **fields):
    fields = {"host": "claude-code", "transcript": transcript, "agent": AGENT, **fields}
    draft = save(store.home / ".remora/spool/.draft", [f"{name}={value}" for name, value in fields.items()])
    if long_ago:
        os.utime(draft, (1, 1))
    draft.rename(draft.with_name(f"{transcript.stem}.new"))


def waiting(store):
    return list(store.home.glob(".remora/spool/*"))


@contextlib.contextmanager
def worker(store):
    with subprocess.Popen([BIN / "remora", "import", "--spool"], env=store.environment()) as process:
        yield
        assert process.wait(PATIENCE) == 0


def test_the_hook_s_project_and_conversation_win(store, tmp_path):
    path = save(tmp_path / "t.jsonl", [Claude("/nowhere/deleted-worktree").user("Hello")])
    note(store, path, long_ago=True, project="example.org/shop/api", conversation="from-hook")
    store.run("import", "--spool")
    assert waiting(store) == []
    append(path, [Claude().user("Again")])
    store.run("import", path)
    assert projects(store) == dict.fromkeys(["Hello", "Again"], "example.org/shop/api")
    assert said(store, conversation="from-hook") == ["Hello", "Again"]


def test_a_transcript_may_lag_and_entries_may_arrive_meanwhile(store, tmp_path):
    c = Claude()
    late = lines_of([c.assistant("Late reply")])
    path = tmp_path / "t.jsonl"
    note(store, path)
    with worker(store):
        wait_until(lambda: [entry.suffix for entry in waiting(store)] == [".taken"], "the worker has the entry")
        path.write_text(lines_of([c.user("Question")]) + late[:50])
        # A transcript that keeps changing is watched for as long as a missing one.
        wait_until(lambda: path.touch() or said(store) == ["Question"], "the first turn is captured")
        append(path, [late[50:-1]])
        note(store, save(tmp_path / "other.jsonl", [Claude().user("Other")]))
    assert sorted(said(store)) == ["Late reply", "Other", "Question"]
    assert waiting(store) == []


def test_entries_are_kept_until_the_service_takes_them(store, tmp_path):
    for n in range(8):
        note(store, save(tmp_path / f"{n}.jsonl", [Claude().user("Hello")]), long_ago=True)
    store.database.write_text("This is no database, so the service cannot start. " * 20)
    assert "still holds" in store.run("import", "--spool", check=False).stderr
    assert len(waiting(store)) == 8
    store.database.unlink()
    store.run("import", "--spool")
    assert (said(store), waiting(store)) == (["Hello"] * 8, [])


def test_hopeless_and_excluded_entries_are_dropped(store, tmp_path):
    note(store, tmp_path / "missing.jsonl", long_ago=True)
    note(store, save(tmp_path / "odd.jsonl", ["words"]), long_ago=True, host="another")
    note(store, save(tmp_path / "private.jsonl", [Claude("/nowhere/private/app").user("Private")]), long_ago=True)
    note(store, save(tmp_path / "sound.jsonl", [Claude().user("Sound")]), long_ago=True)
    save(store.home / ".remora/spool/torn.new", [])
    store.run("import", "--spool", capture_exclude="/nowhere/private")
    assert (said(store), waiting(store)) == (["Sound"], [])
    assert all(name in store.log() for name in ("missing.jsonl", "odd.jsonl", "torn"))


def test_there_is_one_worker(store, tmp_path):
    note(store, save(tmp_path / "t.jsonl", [Claude().user("Hello")]))
    with (store.home / ".remora/spool.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        store.run("import", "--spool")
    assert [entry.name for entry in waiting(store)] == ["t.new"]


def test_an_entry_goes_to_the_store_of_its_hook(store, make_store, tmp_path):
    other = make_store("other")
    assert said(other) == []
    note(store, save(tmp_path / "t.jsonl", [Claude().user("Hello")]), long_ago=True, store=other.database)
    store.run("import", "--spool")
    assert (said(store), said(other)) == ([], ["Hello"])
