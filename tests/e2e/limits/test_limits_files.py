"""Oversized files that people edit: Remora's own, its Markdown, and editors' settings."""

import json
import re

import pytest
from harness import contents
from harness.capped import HUGE, KEPT, MIB, nested, output, refusal, repeated, run, write

ACL = b'{"clients": [{"client_id": "local", "grants": {"*": "read-write"}%s}]}'


@pytest.mark.parametrize(
    ("name", "start", "command"),
    [
        (".remora/config.toml", b'agent = "dev"', ["status"]),
        (".remora/acl.json", ACL % b"", ["token", "list"]),
    ],
    ids=["config", "acl"],
)
def test_a_text_file(store, service, name, start, command):
    path = store.home / name
    for rest in (HUGE, repeated(b" " * 1023 + b"\n", 17 * MIB)):
        write(path, start, rest)
        error = refusal(store, *command)
        assert path.name in error
        assert f"limit of {16 * MIB} bytes" in error
    write(path, start.ljust(16 * MIB - 1), b"\n")
    output(store, *command)
    path.unlink()


def test_nesting_in_toml(store, service):
    config = store.home / ".remora/config.toml"
    write(config, b"agent = ", nested(1_000_000))
    assert "nested value depth of 256" in refusal(store, "recall", "releases")
    write(config, b"a." * 1_000_000, b"a = 1")
    assert "config.toml: line 1 has more than the limit of 2048 dots" in refusal(store, "recall", "releases")
    write(config, b"a." * 2048, b"a = 1")
    assert run(store, "recall", "releases").returncode in (0, 1)
    write(config, b"# ", b"." * 2048)
    assert KEPT in output(store, "recall", "releases")


def test_nesting_in_the_acl(store):
    acl = write(store.home / "acl.json", ACL % (b', "per_subject": ' + nested(1_000_000)))
    acl.chmod(0o600)
    assert "per_subject" in refusal(store, program="remora-index", acl_file=acl)
    assert "64 levels" in refusal(store, "token", "list", acl_file=acl)


def test_a_markdown_file(store, shim):
    folder = store.home / "notes"
    output(store, "files", folder)
    page = folder / "global/facts.md"
    before = page.read_bytes()
    for hole, limit in ((HUGE, "512 MiB"), (17 * MIB, f"{16 * MIB} bytes")):
        write(page, before, hole)
        error = refusal(store, "files", folder)
        assert "facts.md" in error
        assert f"limit of {limit}" in error
        assert page.stat().st_size == len(before) + hole
    write(page, before, b" " * (16 * MIB), b"\n- Invoices go out nightly\n")
    output(store, "files", folder)
    assert contents(shim.memories()) == ["Invoices go out nightly", KEPT]


SETUP = ("setup", "--yes", "--host", "cursor")


def test_an_editors_settings(store):
    path = write(store.home / ".cursor/mcp.json", b"{}", HUGE)
    assert "mcp.json is larger than the limit of 512 MiB" in refusal(store, *SETUP)
    assert path.stat().st_size == 2 + HUGE
    write(path, b'{"history": "', repeated(b"x", 8 * MIB), b'"}')
    output(store, *SETUP)
    assert "remora" in json.loads(path.read_bytes())["mcpServers"]


def test_nesting_in_an_editors_settings(store):
    path = store.home / ".cursor/mcp.json"
    for levels in (1_000_000, 200):
        before = write(path, b'{"a": %s}' % nested(levels)).read_bytes()
        assert re.search(r"mcp\.json.*line 1 .*nested", refusal(store, *SETUP))
        assert path.read_bytes() == before
    write(path, b'{"a": %s}' % nested(199))
    output(store, *SETUP)
    assert "remora" in json.loads(path.read_bytes())["mcpServers"]


def test_dots_in_an_editors_toml(store):
    path = write(store.home / ".codex/config.toml", b"a." * 1_000_000, b"a = 1")
    assert "line 1 has more than the limit of 2048 dots" in refusal(store, "setup", "--yes", "--host", "codex")
    assert path.stat().st_size == 2_000_005
