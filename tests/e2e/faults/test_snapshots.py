"""A large agent's index is saved beside the store. It must only ever cost time."""

import shutil

import pytest
from harness.waiting import wait_until

ROWS = 2500
QUERIES = ["note 7 about topic3", "what about TICKET-0042?", "topic11 topic5"]


def snapshots(store):
    return sorted(store.database.with_name("memory.db.index").glob("*.snapshot"))


def answers(store):
    """Of a service that starts for them, and is then stopped."""
    shim = store.shim()
    found = [shim.call("recall", query=query, limit=20)["messages"] for query in QUERIES]
    shim.close()
    store.stop()
    return [[(row["content"], row["match_reason"]) for row in rows] for rows in found]


def texts(store, query):
    shim = store.shim()
    found = [row["content"] for row in shim.call("recall", query=query)["messages"]]
    shim.close()
    return found


@pytest.fixture
def saved(store):
    store.seed(f"note {n} about topic{n % 40} TICKET-{n:04}" for n in range(ROWS))
    store.stop()
    assert len(snapshots(store)) == 1
    return store


def test_a_small_agent_gets_none(store):
    store.seed(f"note {n}" for n in range(100))
    answers(store)
    assert snapshots(store) == []


def test_it_gives_the_answers_that_the_store_does(store, embedder):
    store.seed(f"note {n} about topic{n % 40} TICKET-{n:04}" for n in range(ROWS))
    shim = store.shim()
    wait_until(lambda: shim.call("get_queue_status")["pending"] == 0, "all is embedded")
    shim.close()
    store.stop()
    [path] = snapshots(store)
    written = path.stat().st_mtime_ns
    from_snapshot = answers(store)
    assert all(from_snapshot)
    assert path.stat().st_mtime_ns == written
    shutil.rmtree(path.parent)
    assert answers(store) == from_snapshot
    assert snapshots(store) == [path]


def test_it_is_what_a_start_reads(saved):
    saved.sql("UPDATE memories SET project_id = 'elsewhere'")  # Behind the log's back.

    def in_global_pool():
        return saved.shim().call("recall", query="topic3", project_id="")["messages"]

    assert in_global_pool()
    saved.stop()
    snapshots(saved)[0].unlink()
    assert not in_global_pool()


def test_it_is_private(saved):
    [path] = snapshots(saved)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_writes_after_it_survive_a_crash(saved):
    shim = saved.shim()
    shim.call("store", message={"content": "the otter arrived late"})
    shim.call("update_memory", memory_id=8, content="the beaver left early")
    saved.service().kill()
    shim.close()
    assert texts(saved, "otter") == ["the otter arrived late"]
    assert texts(saved, "beaver") == ["the beaver left early"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:5000] + bytes(64) + data[5064:],
        lambda data: data.replace(b"remora index", b"remora INDEX"),
    ],
    ids=["empty", "cut short", "overwritten", "of another release"],
)
def test_a_damaged_one_is_replaced(saved, damage):
    expected = answers(saved)
    [path] = snapshots(saved)
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    assert answers(saved) == expected
    assert path.read_bytes() != damaged


def test_a_folder_that_cannot_be_written_costs_only_time(saved):
    expected = answers(saved)
    folder = snapshots(saved)[0].parent
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert answers(saved) == expected
    assert "snapshot was not kept up" in saved.log()


def test_it_is_not_trusted_beside_a_copy_of_the_store_that_went_another_way(saved, make_store):
    other = make_store("other")
    shutil.copytree(saved.database.parent, other.database.parent)
    saved.seed(f"otter {n}" for n in range(600))
    saved.stop()
    other.seed(f"beaver {n}" for n in range(600))
    other.seed(["one more"])
    other.stop()
    shutil.copy(other.database, saved.database)
    assert texts(saved, "how is our beaver") != []
    assert texts(saved, "how is our otter") == []


@pytest.mark.parametrize("how", ["delete_memory", "forget", "delete_agent_data"])
def test_erasing_reaches_it(saved, how):
    shim = saved.shim()
    secret = shim.call("store", message={"content": "a secret"}, project_id="moonshot")["id"]
    shim.close()
    saved.stop()
    snapshots(saved)[0].unlink()
    answers(saved)
    assert snapshots(saved)[0].name in saved.files_holding("moonshot")

    if how == "forget":
        saved.run("forget", "--yes", f"mem:{secret}")
    else:
        saved.shim().call(how, **({"memory_id": secret} if how == "delete_memory" else {}))
    wait_until(lambda: not saved.files_holding("moonshot"), "it is gone")
    saved.stop()
    assert saved.files_holding("moonshot") == []
    assert len(snapshots(saved)) == (0 if how == "delete_agent_data" else 1)


def test_what_a_crash_left_is_removed_and_nothing_else(saved):
    folder = snapshots(saved)[0].parent
    for name in (".remora-draft-abcdef", "0123.snapshot", "notes.txt"):
        (folder / name).write_text("left")
    answers(saved)
    assert sorted(path.name for path in folder.iterdir()) == sorted([snapshots(saved)[0].name, "notes.txt"])


def test_the_last_snapshot_serves_if_the_next_was_never_finished(saved):
    [path] = snapshots(saved)
    old = path.read_bytes()
    saved.seed(f"later note {n}" for n in range(600))
    saved.stop()
    assert path.read_bytes() != old
    path.write_bytes(old)
    assert texts(saved, "later note 599")[-1] == "later note 599"
    assert path.read_bytes() == old


def test_an_index_follows_a_moved_project_to_the_answers_of_a_fresh_one(store):
    for project in ("north", "south", "west"):
        store.seed((f"note {n} of {project} about topic{n % 40}" for n in range(ROWS // 2)), project_id=project)
    store.stop()
    shim = store.shim()

    def found():
        asked = [
            shim.call("recall", query="note 7 topic7", project_id=name, limit=30) for name in ("north", "east", "west")
        ]
        return [[(row["content"], row["match_reason"]) for row in answer["messages"]] for answer in asked]

    [snapshot] = snapshots(store)
    before_moves = snapshot.read_bytes()
    assert [bool(rows) for rows in found()] == [True, False, True]
    store.run("project", "move", "north", "east")
    shim.store("note 7 topic7, between the moves", project_id="south")
    store.run("project", "move", "south", "east")
    followed = found()
    assert followed[0] == []
    assert all(any(word in text for text, _ in followed[1]) for word in ("of north", "of south", "between the moves"))

    for content in (before_moves, b""):
        store.stop()
        snapshot.write_bytes(content)
        assert found() == followed
