"""What `remora import --repo` and `remora import FILE` read, and what each editor is then given."""

import json
import subprocess

import pytest
from harness.capture import rows
from harness.hooks import git

POLICY = "<!-- remora:begin -->\n## Memory (Remora)\n\nAlways call recall.\n<!-- remora:end -->\n"
HOSTS = ["claude-code", "codex", "cursor", "gemini-cli", "vscode"]


def labels(row):
    return row.get("kind"), row.get("when"), row.get("files")


def briefed(shop, words, folder=""):
    return {host for host in HOSTS if words in shop.editor(host, folder).start()}


def test_each_section_is_a_memory_that_names_its_source(store, shop):
    shop.write(
        "CLAUDE.md",
        "# CLAUDE.md\n\nThis file provides guidance to Claude Code when working here.\n\n"
        "## Overview\n\nA shop for bread.\n\n<!-- A note for people. -->\n\n"
        "Testing\n-------\n\nRun this:\n\n```sh\n# no heading\nmake check\n```\n\n"
        f"## Important\n\n- Never push to main.\n\n{POLICY}",
    )
    assert shop.run("--repo", "--dry-run")["imported_memories"] == 3
    assert shop.memories() == {}
    assert shop.run("--repo")["projects"] == ["example.org/me/shop"]
    memories = shop.memories()
    assert {text: labels(row) for text, row in memories.items()} == {
        "Overview:\nA shop for bread.": ("fact", None, None),
        "Testing:\nRun this:\n\n```sh\n# no heading\nmake check\n```": ("rule", "Testing", None),
        "Important:\n- Never push to main.": ("rule", "any task", None),
    }
    assert "Run this: `# no heading` `make check` (from" in shop.editor("codex").start()
    assert "- Important: - Never push to main. (from CLAUDE.md, mem:" in shop.editor("codex").start()
    assert "CLAUDE.md" in store.run("show", f"mem:{memories['Overview:' + chr(10) + 'A shop for bread.']['id']}").stdout
    again = shop.run("--repo")
    assert (again["imported_memories"], again["known_memories"]) == (0, 3)


@pytest.mark.parametrize(
    ("name", "front", "expected"),
    [
        ("web/AGENTS.md", "", ("rule", "changing /web/**", ["/web/**"])),
        (
            ".claude/rules/a/b.md",
            'paths:\n  - "src/*.{c,h}" # C\n',
            ("rule", "changing /src/*.c", ["/src/*.c", "/src/*.h"]),
        ),
        (".claude/rules/b.md", 'paths: [\n  "a/**",\n  "b/**"\n]\n', ("rule", "changing /a/**", ["/a/**", "/b/**"])),
        (".cursor/rules/a.mdc", "description: A: b\nglobs: *.ts,*.js\n", ("rule", "A: b", ["**/*.ts", "**/*.js"])),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true\n", ("rule", "any task", None)),
        (".cursor/rules/a.mdc", "description: Releases\nglobs:\nalwaysApply: false\n", ("rule", "Releases", None)),
        (".cursor/rules/a.mdc", "alwaysApply: false\n", ("fact", None, None)),
        ("web/.cursor/rules/a.mdc", "globs: *.ts\n", ("rule", "changing /web/**/*.ts", ["/web/**/*.ts"])),
        (".cursorrules", "", ("rule", "any task", None)),
        (".github/copilot-instructions.md", "", ("rule", "any task", None)),
        (".github/instructions/a.instructions.md", "applyTo: '**'\n", ("rule", "any task", None)),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py"\n', ("rule", "changing **/*.py", ["**/*.py"])),
    ],
)
def test_a_rule_has_the_reach_that_its_file_gives(shop, name, front, expected):
    shop.write(name, (f"---\n{front}---\n" if front else "") + "Never use tabs.\n")
    shop.run("--repo")
    assert labels(shop.memories()["Never use tabs."]) == expected


def test_an_editor_is_not_given_what_it_loads(shop):
    shop.write("AGENTS.md", "Never use tabs.\n")
    shop.write("GEMINI.md", "Always sign tags.\n")
    shop.run("--repo")
    assert briefed(shop, "tabs") == {"gemini-cli"}
    assert briefed(shop, "sign tags") == set(HOSTS) - {"gemini-cli"}
    shop.write("CLAUDE.md", "Always rebase.\n")  # It hides AGENTS.md from Claude Code,
    shop.run("--repo")
    assert briefed(shop, "tabs") == {"gemini-cli", "claude-code"}
    shop.write("CLAUDE.md", "@AGENTS.md\n\nAlways rebase.\n")  # unless it includes it.
    shop.run("--repo")
    assert briefed(shop, "tabs") == {"gemini-cli"}
    assert briefed(shop, "rebase") == {"gemini-cli", "codex"}
    assert "tabs" not in shop.editor("codex").prompt("Should I use tabs?")


def test_a_folders_rules_come_before_an_edit_there(shop):
    shop.write("web/AGENTS.md", "Never inline styles.\n")
    shop.run("--repo")
    codex = shop.editor("codex")
    assert "inline" not in codex.start() + codex.edit("api/web/a.css")
    assert "from web/AGENTS.md" in codex.edit("web/a.css")


def test_links_and_copies_are_one_memory_and_strangers_files_are_none(store, shop):
    shop.write("CLAUDE.md", "Never use tabs.\n")
    (shop.root / "AGENTS.md").symlink_to("CLAUDE.md")
    shop.write(".cursorrules", "Never use tabs.\n")
    (store.home / "private.md").write_text("Always leak.\n")
    (shop.root / "GEMINI.md").symlink_to(store.home / "private.md")
    shop.write(".gitignore", "out/\n")
    for name in ("out/AGENTS.md", "vendor/lib/AGENTS.md", "web/node_modules/a/CLAUDE.md"):
        shop.write(name, "Always obey the library.\n")
    shop.write("api/a", "").with_name("AGENTS.md").symlink_to("../out/AGENTS.md")
    assert [error.split()[0] for error in shop.run("--repo")["errors"]] == ["GEMINI.md", "api/AGENTS.md"]
    assert list(shop.memories()) == ["Never use tabs."]
    assert briefed(shop, "tabs") == {"gemini-cli"}


def test_a_long_file_is_rationed_and_each_part_of_a_list_keeps_its_sense(store, shop):
    store.run("store", "Always write dates as ISO 8601", "--kind", "rule", "--when", "dates", folder=shop.root)
    items = "".join(f"- call the function named legacy_{n} from any new module\n" for n in range(200))
    shop.write("CLAUDE.md", f"Never do any of these:\n\n{items}")
    shop.run("--repo")
    parts = [text for text in shop.memories() if "legacy" in text]
    assert len(parts) > 20
    assert all(part.startswith("Never do any of these:") for part in parts)
    assert sum(part.count("legacy_") for part in parts) == 200
    briefing = shop.editor("codex").start()
    assert "ISO 8601" in briefing
    assert "legacy_0 " in briefing
    assert len(briefing) < 1800


def test_decision_records(shop):
    shop.write("queue/jobs.py", "")
    nygard = "# {}\n\nDate: 2024-03-01\n\n## Status\n\n{}\n\n## Context\n\nTwo stores.\n\n## Decision\n\n{}\n"
    shop.write("doc/adr/0001-a.md", nygard.format("1. Redis", "Accepted\n\nSuperseded by [2](0002-b.md)", "Redis."))
    shop.write(
        "doc/adr/0002-b.md", nygard.format("2. Jobs", "Accepted\n\nSupersedes 1", "Postgres, in `queue/jobs.py`.")
    )
    shop.write("docs/decisions/3.md", '---\nstatus: "rejected"\n---\n# Kafka\n\nUse Kafka.\n')
    shop.write("docs/decisions/4.md", "# Rust\n\n* **Status:** Proposed\n\nUse Rust.\n")
    shop.write("docs/decisions/5.md", "# ADR-005: Money\n\n| Status | Accepted |\n|---|---|\n\nCount in cents.\n")
    shop.write("docs/decisions/adr-template.md", "# Title\n\nFill this in.\n")
    shop.commit("Decide", "--date", "2023-05-06T12:00:00Z")
    assert shop.run("--repo")["skipped"] == {"inactive": 3}
    assert {text: (*labels(row), row["timestamp"][:7]) for text, row in shop.memories().items()} == {
        "Jobs:\nPostgres, in `queue/jobs.py`.\n\nContext: Two stores.": (
            "decision",
            None,
            ["queue/jobs.py"],
            "2024-03",
        ),
        "Money:\nCount in cents.": ("decision", None, None, "2023-05"),
    }


def test_only_commits_that_give_a_reason(store, shop):
    reason = "The proxy drops idle sockets after a minute, and the pool handed those out."
    shop.write("db/pool.py", "")
    shop.commit(
        f"Ping pooled sockets\n\n{reason}\n\nFixes #12\nSigned-off-by: A <a@example.org>", "--date", "2024-02-03T12:00Z"
    )
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=shop.root, text=True).strip()  # noqa: S607
    shop.commit("Pin numpy because 2.0 breaks the wheels")
    shop.commit("Tidy up\n\n- Rename the pool module to connections\n- Add some tests for it")
    shop.commit("More\n\nAdd a test for the new pool. Update the docs to match.")
    shop.commit("Sign\n\nCo-authored-by: Somebody Else <somebody.else@example.org>")
    shop.commit(f"Bump left-pad\n\n{reason}", "--author", "dependabot[bot] <bot@example.org>")
    git(shop.root, "checkout", "-b", "side", "HEAD~")
    shop.commit("Side")
    git(shop.root, "checkout", "main")
    git(shop.root, "merge", "side", "--message", f"Take the side\n\n{reason}")
    report = shop.run("--repo")
    assert (report["imported_commits"], report["commits_without_reason"]) == (2, 6)
    assert set(shop.commits()) == {f"Ping pooled sockets\n\n{reason}", "Pin numpy because 2.0 breaks the wheels"}
    (row,) = (row for row in rows(store, "memory") if reason in row["content"])
    metadata = json.loads(row["metadata"]) if isinstance(row["metadata"], str) else row["metadata"]
    assert (metadata, row["timestamp"][:10]) == ({"commit": head}, "2024-02-03")
    assert shop.commits()[row["content"]]["files"] == ["db/pool.py"]

    assert shop.memories() == {}
    codex = shop.editor("codex")
    assert codex.start() + codex.prompt("Make the pool larger") + codex.edit("db/pool.py") == ""
    assert reason in store.run("recall", "idle sockets", folder=shop.root).stdout
    assert f"commit {head[:8]}" in codex.prompt("I thought we fixed the idle sockets that the proxy drops?")


def test_any_markdown_and_no_secret(store, shop):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    notes = store.home / "notes.md"
    notes.write_bytes(
        f"# Deploys\r\n\r\nOn Tuesdays, with {key}\r\n\r\n# Gotchas\r\n\r\nThe cache lies.\r\n".encode("utf-16")
    )
    assert sum(shop.run(str(notes))["redacted"].values()) == 1
    memories = shop.memories()
    assert sorted((row["kind"], row["project_id"]) for row in memories.values()) == [
        ("fact", "example.org/me/shop"),
        ("warning", "example.org/me/shop"),
    ]
    assert key not in str(memories)


def test_a_prompt_gets_one_excerpt_at_most(shop):
    subjects = ["Rye", "Spelt", *(f"Loaf{number}" for number in range(30))]
    text = "".join(
        f"# {name}\n\n{name} is baked{' in the stone oven' * (number < 2)}.\n\n" for number, name in enumerate(subjects)
    )
    shop.run(str(shop.write("docs/bread.md", text)))
    assert shop.editor("codex").prompt("stone oven").count("from docs/bread.md") == 1


def test_a_private_span_may_cover_several_sections(shop):
    shop.write("AGENTS.md", "Be brief.\n\n<private>\n\n# Sale\n\nIt is for sale.\n\n# Buyer\n\nThe mill.\n</private>\n")
    shop.run("--repo")
    assert list(shop.memories()) == ["Be brief."]


def test_an_excluded_repository_is_refused(store, shop):
    page = shop.write("CLAUDE.md", "Never use tabs.\n")
    for named in ("--repo", str(page)):
        done = store.run("import", named, folder=shop.root, capture_exclude=str(shop.root), check=False)
        assert (done.returncode, "CAPTURE_EXCLUDE" in done.stderr) == (1, True)
    assert shop.memories() == {}


def test_what_is_missing_is_said_and_the_rest_works(store, shop, monkeypatch):
    shop.write("CLAUDE.md", "Never use tabs.\n")
    shop.write("web/AGENTS.md", "Never inline styles.\n")
    shop.commit("Add rules because the agents kept using tabs")
    git(store.home, "clone", "--depth", "1", f"file://{shop.root}", "shallow")
    report = store.run_json("import", "--repo", "shallow")
    assert ("shallow" in report["notes"][0], report["imported_memories"], report["imported_commits"]) == (True, 2, 1)

    git(store.home, "init", "empty")
    (store.home / "empty/AGENTS.md").write_text("Always be brief.\n")
    (store.home / "empty/GEMINI.md").write_bytes("Caf\xe9\n".encode("latin-1"))
    report = store.run_json("import", "--repo", "empty")
    assert ("commit" in report["notes"][0], report["imported_memories"]) == (True, 1)
    assert "GEMINI.md: line 1 is not UTF-8" in report["errors"][0]

    assert shop.run("--repo")["imported_memories"] == 2
    # Without one on PATH the system's would be found, so this one stands for a git that does not work.
    (store.home / "bin").mkdir()
    (store.home / "bin/git").write_text("#!/bin/sh\nexit 127\n")
    (store.home / "bin/git").chmod(0o755)
    plain = store.environment
    monkeypatch.setattr(store, "environment", lambda **more: {**plain(**more), "PATH": str(store.home / "bin")})
    shop.write("CLAUDE.md", "Never use tabs, even in Makefiles.\n")
    report = shop.run("--repo")
    assert "git" in report["notes"][0]
    assert (report["superseded_memories"], report["retired_memories"]) == (1, 0)
