"""Writing, listing, changing and removing records."""

import pytest
from harness import contents, payload


def test_the_flat_and_the_nested_form_store_the_same(shim):
    fields = {"source": {"type": "User", "id": "u1", "name": "Ann"}, "timestamp": "2025-03-01T09:00:00+09:00"}
    shim.store("flat", **fields)
    shim.call("store", message={"content": "nested", **fields})
    assert [{key: row[key] for key in fields} for row in shim.memories()] == [fields, fields]
    assert "message" in shim.failure("store", content="both", message={"content": "both"})


def test_a_repeat_is_skipped_and_a_correction_is_not(shim):
    first = shim.store("retry limit is 4", id="m1")
    for repeat in ({"content": " [Memory from x] retry limit is 4\u3000"}, {"content": "anything", "id": "m1"}):
        result = shim.call("store", **repeat)
        assert (result["result"], result["id"]) == ("skipped", first)
    shim.store("retry limit is 9")
    assert contents(shim.memories()) == ["retry limit is 9", "retry limit is 4"]


def test_a_rejected_store_has_its_own_shape(shim):
    result = payload(shim.reply(shim.begin_call("store", content=" ")))
    assert (result["ok"], result["result"]) == (False, "rejected")
    assert "content" in result["reason"]


def test_text_at_the_limit_is_kept_whole_and_longer_text_is_refused(shim):
    """W6."""
    full = "語" * 16_000
    memory = shim.store(full)
    assert "16000" in shim.failure("store", content=full + "!")
    assert "16000" in shim.failure("update_memory", memory_id=memory, content=full + "!")
    assert "16000" in shim.failure("archive_episode", summary=full + "!")
    assert "2000" in shim.failure("update_profile", profile="語" * 2001)
    assert contents(shim.memories()) == [full]
    assert shim.episodes() == []
    assert shim.call("get_profile") == {"profile": ""}


def test_a_blank_profile_keeps_the_old_one(shim):
    assert shim.call("update_profile", profile="Prefers tea")["profiles_updated"] == 1
    assert shim.call("update_profile", profile=" ")["profiles_updated"] == 0
    assert shim.call("get_profile") == {"profile": "Prefers tea"}


def test_an_edit_replaces_the_text_in_recall(shim):
    memory = shim.store("indent with tabs")
    assert shim.recall("tabs") == ["indent with tabs"]
    assert shim.call("update_memory", memory_id=memory, content="indent with spaces")["updated_id"] == memory
    assert shim.recall("tabs") == []
    assert shim.recall("spaces") == ["indent with spaces"]


def test_an_edit_that_collides_fails_the_ordinary_way(shim):
    """W19."""
    first, second = shim.store("one"), shim.store("two")
    assert f"mem:{first}" in shim.failure("update_memory", memory_id=second, content="one")
    assert contents(shim.memories()) == ["two", "one"]


def test_a_missing_or_foreign_row_fails_the_ordinary_way(shim):
    """W19."""
    memory = shim.store("theirs", agent_id="other")
    episode = shim.call("archive_episode", summary="theirs", agent_id="other")["episode_id"]
    for tool in ("update_memory", "delete_memory", "lock_memory", "unlock_memory", "delete_episode"):
        shim.failure(tool, memory_id=memory, episode_id=episode, content="mine")
        assert "404" in shim.failure(tool, memory_id=404, episode_id=404, content="mine")
    assert [(row["content"], row["locked"]) for row in shim.memories(agent_id="other")] == [("theirs", False)]
    assert len(shim.episodes(agent_id="other")) == 1


def test_a_lock_stops_edits_and_deletes_and_an_id_is_never_reused(shim):
    memory = shim.store("a rule")
    shim.call("lock_memory", memory_id=memory)
    assert "locked" in shim.failure("update_memory", memory_id=memory, content="another rule")
    assert "locked" in shim.failure("delete_memory", memory_id=memory)
    shim.call("unlock_memory", memory_id=memory)
    assert shim.call("delete_memory", memory_id=memory)["deleted_id"] == memory
    assert shim.recall("rule") == []
    assert shim.store("a rule") > memory


def test_deleting_an_agent_takes_locked_rows_only_when_told_to(shim):
    """W18."""
    shim.store("a locked rule", lock=True)
    shim.store("a rule", project_id="north")
    shim.store("a rule", agent_id="other")
    shim.call("archive_episode", summary="a rule was made")
    shim.call("update_profile", profile="Likes rules")
    assert "include_locked" in shim.failure("delete_agent_data")
    assert len(shim.recall("rule")) == 3

    result = shim.call("delete_agent_data", include_locked=True)
    assert [result[f"deleted_{kind}"] for kind in ("memories", "locked", "episodes", "profiles")] == [2, 1, 1, 1]
    assert shim.recall("rule") == []
    assert [row["agent_id"] for row in shim.memories(agent_id="")] == ["other"]


def test_meaningless_values_are_refused(shim):
    """W20."""
    assert "timestamp" in shim.failure("store", content="a fact", timestamp="yesterday")
    assert "timestamp" in shim.failure("archive_episode", summary="a talk", history=[{"timestamp": "yesterday"}])
    for tool in ("store", "archive_episode", "update_profile", "delete_agent_data"):
        assert "agent_id" in shim.failure(tool, agent_id="", content="a fact", summary="a talk", profile="a user")
    for tool in ("store", "archive_episode"):
        assert "@auto" in shim.failure(tool, project_id="@auto", content="a fact", summary="a talk")
    assert shim.memories(agent_id="") + shim.episodes(agent_id="") == []


def test_an_episode_spans_its_history_by_instant(shim):
    """W20."""
    start, end = "2025-03-01T09:00:00+09:00", "2025-02-28T20:00:00-08:00"
    shim.call("archive_episode", summary="a talk", history=[{"timestamp": end}, {}, {"timestamp": start}])
    [episode] = shim.episodes()
    assert (episode["start_time"], episode["end_time"]) == (start, end)


def test_metadata_is_measured_in_characters_and_can_be_read_back(shim):
    """W21."""
    metadata = {"note": "語" * 7000, "nested": {"list": [1, 2.5, None, True], "big": 2**53 + 1}}
    memory = shim.store("a fact", metadata=metadata)
    assert shim.call("get_contents", refs=[f"mem:{memory}"])["items"][0]["metadata"] == metadata
    assert shim.memories()[0]["metadata"] == metadata
    assert "8000" in shim.failure("store", content="another fact", metadata={"note": "語" * 8000})


def test_a_list_pages_past_its_clamp(store, shim):
    """W21."""
    texts = [f"note {number}" for number in range(1100)]
    store.seed(texts)
    pages = list(shim.pages("memories", limit=99_999))
    assert [len(page) for page in pages] == [500, 500, 100]
    assert [row["content"] for page in pages for row in page] == texts[::-1]


def test_episodes_page_too(shim):
    for number in range(4):
        shim.call("archive_episode", summary=str(number))
    assert [[row["summary"] for row in page] for page in shim.pages("episodes", limit=2)] == [["3", "2"], ["1", "0"]]


def test_writes_between_pages_shift_nothing(shim):
    ids = [shim.store(f"note {number}") for number in range(4)]
    pages = shim.pages("memories", limit=2)
    assert contents(next(pages)) == ["note 3", "note 2"]
    shim.store("a newcomer")
    shim.call("delete_memory", memory_id=ids[2])
    assert contents(next(pages)) == ["note 1", "note 0"]


@pytest.mark.parametrize("tool", ["list_memories", "list_episodes"])
def test_a_bad_cursor_is_named(shim, tool):
    assert "cursor" in shim.failure(tool, cursor="nonsense")


def test_a_time_in_the_future_is_noted_or_refused(store, shim):
    future = "2999-01-01T00:00:00Z"
    assert shim.call("store", content="Soon", timestamp=future)["timestamp_ahead_of_clock"]["timestamp"] == future
    store.stop()
    strict = store.shim(future_timestamp_mode="reject")
    assert "in the future" in strict.failure("archive_episode", summary="Soon", history=[{"timestamp": future}])


def test_another_speakers_text_is_not_the_callers_duplicate(shim):
    first = shim.store("Good morning", source={"type": "User", "id": "mika"})
    assert f"mem:{first}" in shim.failure("store", content="Good morning", source={"type": "User", "id": "theo"})
    assert shim.call("store", message={"content": "Good morning", "source": "user"})["id"] == first
