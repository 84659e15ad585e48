"""What cannot be read is named, and a format that has changed is noticed."""

from harness.capture import Claude, append, said, save


def findings(store):
    return store.run("doctor", check=False).stdout


def test_a_file_of_an_unknown_format_is_named_and_the_rest_goes_on(store):
    c = Claude()
    config = store.home / ".claude"
    save(c.path(config), [c.user("Bake")])
    save(config / "projects/some-slug/idle.jsonl", [{"type": "file-history-snapshot"}])
    save(config / "projects/some-slug/strange.jsonl", [{"speaker": "human", "words": "Hello"}])
    for _ in range(2):
        [error] = store.run_json("import", "--history")["errors"]
        assert "strange.jsonl: the format is unknown" in error
    assert said(store) == ["Bake"]


def test_a_half_written_line_is_named_and_read_once_it_is_whole(store, tmp_path):
    c = Claude()
    path = save(tmp_path / "t.jsonl", [c.user("One"), c.user("Two")])
    whole = path.read_text()
    path.write_text(whole[:-20])
    [error] = store.run_json("import", path)["errors"]
    assert "t.jsonl: line 2: it is unfinished" in error
    path.write_text(whole)
    assert store.run_json("import", path)["errors"] == []
    assert said(store) == ["One", "Two"]


def test_doctor_says_when_unknown_records_rise_and_stops_when_they_fall(store, tmp_path):
    c = Claude()
    bookkeeping = ["api-request", "api-request-blob", "tools-used", "cost-state", "file-history-delta", "call-started"]
    path = save(tmp_path / "t.jsonl", [c.user("Bake"), *map(c.line, bookkeeping * 10)])
    assert "unknown" not in store.run_json("import", path)["skipped"]
    assert "transcript_format_changed" not in findings(store)
    append(path, [c.line("human-said") for _ in range(20)])
    store.run("import", path)
    assert "transcript_format_changed" in findings(store)
    append(path, [c.line("system") for _ in range(1000)])
    store.run("import", path)
    assert "transcript_format_changed" not in findings(store)
