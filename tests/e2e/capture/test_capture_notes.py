"""Importing what other memory tools have kept."""

import pytest
from harness.capture import Claude, listed, repository, save


def import_twice(store, source):
    """Returns the first result. A dry run must foretell each, and the second must add nothing."""
    results = []
    for _ in range(2):
        rehearsal = store.run_json("import", source, "--dry-run")
        results.append(store.run_json("import", source))
        assert results[-1] == {**rehearsal, "dry_run": False}
    assert (results[1]["imported_memories"], results[1]["imported_personas"]) == (0, 0)
    return results[0]


def by_text(store):
    return {row["content"]: row for row in listed(store, "curated")}


def test_the_memory_server_s_graph(store, shim, tmp_path):
    records = [
        {"type": "relation", "from": "Inès", "to": "Bakery", "relationType": "works_at"},
        {"type": "entity", "name": "Inès", "entityType": "person", "observations": ["Speaks Basque", "Starts at 4"]},
        "not json",
        {"type": "entity", "name": "Bakery", "entityType": "shop", "observations": []},
    ]
    path = save(tmp_path / "memory.json", records)
    path.write_text(path.read_text().rstrip())
    result = import_twice(store, path)
    assert (result["imported_memories"], result["relations"], result["skipped"]) == (3, 1, {"broken": 1})
    memories = by_text(store)
    assert list(memories) == ["Inès: Speaks Basque", "Inès: Starts at 4", "Bakery: shop"]
    graph = str(shim.call("traverse", entity="Bakery"))
    assert "works_at" in graph
    assert f"mem:{memories['Inès: Speaks Basque']['id']}" in graph

    shim.call("update_memory", memory_id=memories["Inès: Starts at 4"]["id"], content="Inès: Starts at 5")
    assert store.run_json("import", path)["imported_memories"] == 0


@pytest.mark.parametrize("found_by", ["transcript", "slug", None])
def test_claude_code_s_memory_folder(store, found_by):
    work = repository(store.home / "rye_bread", "shop/rye")
    name = "".join(c if c.isalnum() else "-" for c in str(work)) if found_by == "slug" else "-gone"
    folder = store.home / ".claude/projects" / name / "memory"
    save(folder / "MEMORY.md", ["# Index", "- [Tests](tests.md) — how to test"])
    front = ["---", "name: Tests", "description: Rule: no mocks", "type: feedback", "modified: 2026-02-03", "---"]
    save(folder / "tests.md", [*front, "", "Test on a real oven.", "", "**Why:** mocks lied."])
    (folder / "role.md").write_bytes(b'\xef\xbb\xbf---\r\nmetadata:\r\n  type: "user"\r\n---\r\nIs a baker.')
    save(folder / "topics/long.md", ["first " * 2000, "", "second " * 2000])
    if found_by == "transcript":
        save(folder.parent / "a.jsonl", [Claude(work).user("Hello")])
    assert import_twice(store, folder)["imported_memories"] == 4

    memories = by_text(store)
    tests = memories["Test on a real oven.\n\n**Why:** mocks lied."]
    assert (tests["kind"], tests["timestamp"][:10]) == ("preference", "2026-02-03")
    assert tests["metadata"]["description"] == "Rule: no mocks"
    assert ("second " * 2000).strip() in memories
    assert tests["project_id"] == ("example.org/shop/rye" if found_by else "claude-code")
    assert (memories["Is a baker."]["project_id"], memories["Is a baker."]["tags"]) == ("", ["about:role"])
    if found_by:
        assert "CAPTURE_EXCLUDE" in store.run("import", folder, capture_exclude=work, check=False).stderr


def test_a_home_of_persona_memory(store):
    def event(content, kind, status, project="bakery"):
        fields = {"timestamp": "2026-03-02T08:00:00Z", "confidence": "confirmed", "project_key": project}
        return {"content": content, "type": kind, "status": status, **fields}

    home = store.home / ".ai-memory"
    save(home / "profiles/calm/personality.md", ["# Tone", "Calm."])
    save(home / "profiles/mine/personality.md", ["Theirs."])
    ours = save(store.home / ".remora/profiles/mine/personality.md", ["Ours."])
    save(
        home / "blocks/preferences.md",
        ["# Preferences", "- [2026-03-01] Short answers (mostly) (confidence: observed)"],
    )
    save(home / "blocks/active-threads.md", ["- Fix the mixer", "  before Friday"])
    save(home / "blocks/projects/bakery.md", ["- [2026-03-02] Use rye (confidence: confirmed)", "* [x] Opens at six"])
    events = [
        event("Use rye", "decision", "processed"),
        event("Short answers (mostly)", "preference", "processed"),
        event("Use sand", "decision", "rejected"),
        event("Paint the door", "thread", "resolved", None),
    ]
    save(home / "events/memory-events.jsonl", events)
    result = import_twice(store, home)

    memories = by_text(store)
    assert {text: (row.get("kind", "fact"), row["project_id"]) for text, row in memories.items()} == {
        "Short answers (mostly)": ("preference", ""),
        "Fix the mixer\nbefore Friday": ("thread", ""),
        "Use rye": ("decision", "bakery"),
        "[x] Opens at six": ("fact", "bakery"),
        "Paint the door": ("fact", ""),
    }
    short = memories["Short answers (mostly)"]
    assert (short["timestamp"][:10], short["metadata"]["confidence"]) == ("2026-03-01", "observed")
    assert result["skipped"] == {"inactive": 1}
    assert (store.home / ".remora/profiles/calm/personality.md").read_text() == "# Tone\nCalm.\n"
    assert ours.read_text() == "Ours.\n"
    assert "left alone" in result["errors"][0]
