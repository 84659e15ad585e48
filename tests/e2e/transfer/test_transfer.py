"""Export and import."""

import codecs
import contextlib
import json
import os
import sqlite3

import grpc
import pytest
from google.protobuf import message_factory
from harness import AGENT, PATIENCE, contents, read_jsonl, write_jsonl

TEXT = 'Two lines,\r\n"quotes", 日本語, 😀 and a \u2028 separator'


def memory(content, **fields):
    return {"_type": "memory", "agent_id": AGENT, "content": content, **fields}


def export(shim, path, **arguments):
    """The exported records, without what a new store assigns."""
    shim.call("export_memories", output_path=str(path), **arguments)
    return [{key: record[key] for key in record.keys() - {"id", "exported_at"}} for record in read_jsonl(path)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "export.jsonl"


def test_a_round_trip_keeps_every_field(store, embedder, shim, make_store, path, tmp_path):
    shim.store(TEXT, id="m1", project_id="north", channel="ops", lock=True, metadata={"a": [1]}, source={"id": "u"})
    shim.store("of another agent", agent_id="other")
    history = [{"timestamp": "2025-03-01T09:00:00Z"}]
    shim.call("archive_episode", summary="a talk", keywords="k1 k2", resolved=True, history=history)
    shim.call("update_profile", profile="Prefers tea")
    original = export(shim, path, agent_id="", include_embeddings=True)
    assert [record["_type"] for record in original] == ["header", "memory", "memory", "episode", "profile"]
    assert original[0]["version"] == "cpersona-export/1.0"
    assert original[1]["content"] == TEXT
    assert all("embedding_b64" in record for record in original[1:4])

    other = make_store("other").shim(embedding_mode="http", embedding_url=embedder.url)
    result = other.call("import_memories", input_path=str(path))
    assert (result["imported_memories"], result["imported_episodes"], result["profile_updated"]) == (2, 1, True)
    other.wait_for_queue()
    assert export(other, tmp_path / "again.jsonl", agent_id="", include_embeddings=True) == original

    repeat = other.call("import_memories", input_path=str(path))
    assert (repeat["imported_memories"], repeat["skipped_memories"], repeat["skipped_episodes"]) == (0, 2, 1)


def test_a_file_larger_than_any_one_message_makes_the_round_trip(store, shim, path):
    store.seed((f"note {number}" for number in range(3000)), metadata={"padding": "x" * 7000})
    assert shim.call("export_memories", output_path=str(path))["memories"] == 3000
    assert path.stat().st_size > 20_000_000
    assert shim.call("import_memories", input_path=str(path), target_agent_id="heir")["imported_memories"] == 3000


def test_an_export_holds_one_agent_and_no_vectors_unless_asked(embedder, shim, tmp_path):
    shim.store("mine")
    shim.store("theirs", agent_id="other")
    _, record = export(shim, tmp_path / "new/folders/export.jsonl")
    assert record["content"] == "mine"
    assert "embedding_b64" not in record


def test_a_dry_run_counts_like_the_real_one_and_writes_nothing(shim, path):
    shim.store("known")
    write_jsonl(path, [memory("known"), memory("new"), memory("new")])
    rehearsal = shim.call("import_memories", input_path=str(path), dry_run=True)
    assert (rehearsal["imported_memories"], rehearsal["skipped_memories"]) == (1, 2)
    assert contents(shim.memories()) == ["known"]
    assert shim.call("import_memories", input_path=str(path)) == {**rehearsal, "dry_run": False}


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (b"", "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
    ids=["BOM", "CRLF", "UTF-16LE", "UTF-16BE"],
)
def test_a_file_saved_on_windows_is_read(shim, path, mark, encoding, newline):
    records = [{"_type": "header", "memory_count": 2}, memory(TEXT), memory("no newline follows")]
    path.write_bytes(mark + newline.join(json.dumps(line, ensure_ascii=False) for line in records).encode(encoding))
    assert "errors" not in shim.call("import_memories", input_path=str(path))
    assert contents(shim.memories()) == ["no newline follows", TEXT]


def test_problem_lines_are_reported_by_number_and_the_rest_is_imported(shim, path):
    lines = [memory("good"), "{broken", {"_type": "recipe"}, memory("ownerless", agent_id=""), "", memory("also good")]
    path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    errors = shim.call("import_memories", input_path=str(path))["errors"]
    assert [error.split(":")[0] for error in errors] == ["line 2", "line 3", "line 4"]
    assert contents(shim.memories()) == ["also good", "good"]


def test_an_import_never_cuts_a_text(shim, path):
    """W6."""
    texts = ["x" * 16_000 + ending for ending in (" one", " two")]
    shim.call("import_memories", input_path=write_jsonl(path, map(memory, texts)))
    assert contents(shim.memories()) == texts[::-1]


def test_a_file_that_cannot_be_trusted_imports_nothing(store, path):
    shim = store.shim(max_import_bytes=1000)
    good = json.dumps(memory("good")).encode() + b"\n"
    cases = {
        "header": b'{"_type": "header", "memory_count": 2}\n' + good,
        "UTF-8": good + json.dumps(memory("café"), ensure_ascii=False).encode("latin-1"),
        "MAX_IMPORT_BYTES": good * 100,
        "_type": b"name,age\nAnn,40\n",
    }
    for named, data in cases.items():
        path.write_bytes(data)
        assert named in shim.failure("import_memories", input_path=str(path))
    assert shim.memories() == []


def test_only_a_regular_file_is_read_or_replaced(shim, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "absent" in shim.failure("import_memories", input_path=str(tmp_path / "absent"))
    for tool, field in (("import_memories", "input_path"), ("export_memories", "output_path")):
        assert field in shim.failure(tool, **{field: ""})
        assert "regular" in shim.failure(tool, **{field: str(tmp_path)})
        assert "regular" in shim.failure(tool, **{field: str(tmp_path / "pipe")})
        assert ".." in shim.failure(tool, **{field: f"{tmp_path}/home/../export.jsonl"})


def test_an_export_replaces_an_earlier_export_but_no_other_file(store, shim, path):
    """W18."""
    shim.store("one")
    export(shim, path)
    shim.store("two")
    assert contents(export(shim, path)[1:]) == ["one", "two"]
    path.write_text("My notes\n")
    for target in (path, store.database):
        assert "not an export" in shim.failure("export_memories", output_path=str(target))
    assert path.read_text() == "My notes\n"
    assert len(shim.memories()) == 2


def test_the_export_folder_confines_both_tools(store, path, tmp_path):
    folder = tmp_path / "export"  # The start of the outside file's name, too.
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    write_jsonl(path, [{"_type": "header"}, memory("outside")])
    shim = store.shim(export_dir=folder)
    for outside in (path, folder / ".." / path.name, folder / "link" / path.name):
        assert "export folder" in shim.failure("export_memories", output_path=str(outside))
        assert "export folder" in shim.failure("import_memories", input_path=str(outside))
    assert read_jsonl(path)[1] == memory("outside")
    assert shim.call("export_memories", output_path="inside.jsonl")["path"] == str(folder / "inside.jsonl")


def test_a_relative_path_is_the_shims_not_the_services(store, shim, tmp_path):
    shim.store("a fact")
    store.shim(folder=tmp_path).call("export_memories", output_path="here.jsonl")
    assert read_jsonl(tmp_path / "here.jsonl")[1]["content"] == "a fact"


def test_an_export_does_not_replace_a_good_one_with_an_empty_one_or_another_agents(shim, path):
    """W18."""
    only = shim.store("mine")
    shim.store("theirs", agent_id="other")
    export(shim, path)
    good = path.read_bytes()
    assert "another agent" in shim.failure("export_memories", agent_id="other", output_path=str(path))
    shim.call("delete_memory", memory_id=only)
    assert "nothing to export" in shim.failure("export_memories", output_path=str(path))
    assert path.read_bytes() == good


def test_odd_records_are_kept_and_reported(shim, path):
    """W20."""
    odd = [
        memory("one", created_at="last week"),
        memory("two", timestamp="yesterday"),
        memory("three", agent_id=" "),
        memory("four", project_id="@auto"),
        memory("x" * 20_000),
        {"_type": "episode", "agent_id": AGENT},
    ]
    future = [memory("six", timestamp="2999-01-01T00:00:00Z")]
    result = shim.call("import_memories", input_path=write_jsonl(path, odd + future))
    assert [error.split(":")[0] for error in result["errors"]] == [f"line {number}" for number in range(1, 7)]
    assert (result["imported_memories"], result["future_timestamps"]) == (6, 1)


def test_a_side_field_that_is_not_json_makes_the_round_trip(shim, path, tmp_path):
    shim.call("import_memories", input_path=write_jsonl(path, [memory("a", metadata={}, metadata_text="{cut")]))
    _, record = export(shim, tmp_path / "out.jsonl")
    assert (record["metadata"], record["metadata_text"]) == ({}, "{cut")


def test_joined_exports_keep_their_ids_apart(store, shim, path):
    def section(name):
        entity = {"_type": "entity", "id": 1, "agent_id": AGENT, "name": name}
        mention = {"_type": "mention", "entity": 1, "ref": "mem:1"}
        return [{"_type": "header", "memory_count": 1, "mention_count": 1}, memory(name, id="1"), entity, mention]

    shim.call("import_memories", input_path=write_jsonl(path, section("Ann") + section("Bob")))
    assert store.sql("SELECT entity_id, record_id FROM mentions") == [(1, 1), (2, 2)]


def test_an_empty_or_cut_file_is_the_callers_fault_not_the_stores(store, shim, path):
    path.touch()
    assert "empty" in shim.failure("import_memories", input_path=str(path))
    write_jsonl(path, [{"_type": "header", "entity_count": 1}, memory("a")])
    assert "entity_count" in shim.failure("import_memories", input_path=str(path))
    assert "write_error" not in store.status()
    assert "entity_count" not in store.log()
    shim.store("ticket AB-1234")
    assert shim.recall("AB-1234") == ["ticket AB-1234"]


def test_a_dry_run_needs_no_writer(store, shim, path):
    shim.store("known")
    with contextlib.closing(sqlite3.connect(store.database)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        result = shim.call("import_memories", input_path=write_jsonl(path, [memory("new")]), dry_run=True)
    assert result["imported_memories"] == 1


@pytest.mark.parametrize("name", ["Export", "ReadCurated"])
def test_a_client_that_stops_reading_holds_no_snapshot(store, shim, rpc, name):
    texts = [f"note {number} {'filler ' * 600}".strip() for number in range(400)]
    store.seed(texts)
    method = rpc.methods[name]
    request, response = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
    small_window = [("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(store.address, small_window) as channel:
        path = f"/{method.containing_service.full_name}/{name}"
        call = channel.unary_stream(path, request.SerializeToString, response.FromString)
        stream = call(request(agent_id=AGENT), timeout=PATIENCE)
        first = next(stream)
        shim.store("written meanwhile")
        [(busy, _, _)] = store.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        batches = [first, *stream]
    assert not busy
    if name == "Export":
        rows = [record.memory for batch in batches for record in batch.records if record.HasField("memory")]
    else:
        rows = [row for batch in batches for row in batch.rows]
    assert [row.content for row in rows] == texts
