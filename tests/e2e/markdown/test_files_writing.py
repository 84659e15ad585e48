"""`remora files`: from the store to the files."""

import codecs
import os
import random
import re
import subprocess
import unicodedata
from pathlib import Path

import pytest
from harness.notes import FACTS, RULES, Notes


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = {"HOME": str(folder.parent), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *settings, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout


def test_current_memories_are_written_by_project_and_kind(empty):
    shim = empty.shim
    shim.store("Never edit vendor/", kind="rule", project_id="github.com/shop/api", tags=["build"], pinned=True)
    shim.store("Steps:\n\n1. tag\n2. push", project_id="/home/x/y", files=["a b/*.sh"], lock=True)
    old = shim.store("The limit is 4")
    shim.store("The limit is 9", supersedes=[f"mem:{old}"])
    shim.store("Gone by", expires_at="2001-01-01")
    shim.store("Somebody else's", agent_id="other")
    assert "3 memories of every project in 3 files" in empty.store.run("files", empty.root).stdout
    shown = {name: re.sub(r"(mem:\d+|remora:end) \w+", r"\1 X", text.decode()) for name, text in empty.tree().items()}
    end = "\n<!-- remora:end X (keep this line) -->\n"
    assert shown == {
        FACTS: "# Facts for every project\n\n- The limit is 9 <!-- mem:4 X -->\n" + end,
        "projects/github.com/shop/api/rules.md": "# Rules for github.com/shop/api\n\n"
        "- Never edit vendor/ <!-- mem:1 X pinned #build -->\n" + end,
        "local/home/x/y/facts.md": "# Facts for /home/x/y\n\n"
        "- Steps:\n\n  1. tag\n  2. push\n  <!-- mem:2 X locked file:a%20b/*.sh -->\n" + end,
    }


def test_git_sees_only_the_markdown_and_only_what_changed(notes, tmp_path):
    notes.shim.store("Use tabs", kind="rule")
    notes.sync()
    git(notes.root, "init", "-q")
    git(notes.root, "add", "-A")
    git(notes.root, "commit", "-qm", "Notes")
    assert git(notes.root, "ls-files").split() == [FACTS, RULES]
    untouched = (notes.root / RULES).stat()
    notes.shim.call("update_memory", memory_id=2, content="Beta is reviewed")
    notes.sync()
    assert git(notes.root, "diff", "--numstat").split() == ["1", "1", FACTS]
    assert (notes.root / RULES).stat().st_ctime_ns == untouched.st_ctime_ns
    other = Notes(notes.store, tmp_path / "other")
    other.sync()
    assert other.tree() == notes.tree()


def test_any_project_gets_a_safe_folder_of_its_own(empty, tmp_path):
    projects = ["..", "../../x", ".", "/", "//a", "a//b", "a/", "a", "A", "a/facts.md", ".git", "global", "CON", "x."]
    projects += [
        "日本語/請求",
        "Shop/api",
        "shop/api",
        "É",
        "é",
        "e\u0301",
        "a~123456",
        "50%",
        "%41",
        "a:b*?\\",
        "a\nb",
    ]
    projects += ["長" * 250, "%" * 200, "a b", "%_", "x%+/y"]
    empty.seed([{"content": f"note {i}", "project_id": project} for i, project in enumerate(projects)])
    assert empty.changes() == []
    names = list(empty.tree())
    assert len({unicodedata.normalize("NFC", name).casefold() for name in names}) == len(projects)
    assert {"projects/日本語/請求/facts.md", "projects/Shop/api/facts.md"} <= set(names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", empty.root.name]
    for part in {part for name in names for part in Path(name).parts}:
        assert not re.search(r'^\.|[. ]$|[<>:"\\|?*\n]|^con$', part, re.IGNORECASE)

    for name in names:
        [number] = re.findall(r"- note (\d+)", empty.read(name))
        empty.append(f"- beside {number}\n", name)
    assert empty.changes() == ["added"] * len(projects)
    found = {row["content"]: row["project_id"] for row in empty.rows().values()}
    assert [found[f"beside {i}"] for i in range(len(projects))] == projects


PIECES = [
    "word",
    "請求書を再送する",
    "😀",
    " ",
    "  ",
    "\t",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "- ",
    "* * *",
    "1. ",
    "# ",
]
PIECES += ["```", "~~~", "> ", "---", "<!--", "-->", "<!-- mem:1 abcdefghijklmno -->", "<<<<<<< HEAD", "=======", "\\"]
PIECES += ["<!-- remora:end abcdef (keep this line) -->", "<script>", "<img src=x>", "<int>", "&lt;", "&amp;", "&#10;"]
PIECES += ["&", "\x1b", "\x85", "\u2028", "\u202e", "\ufeff", "\u3000", "%20", "# Facts for every project"]


@pytest.mark.parametrize("seed", range(3))
def test_any_text_makes_the_round_trip(empty, seed):
    chance = random.Random(seed)

    def noise():
        return "".join(chance.choices(PIECES, k=chance.randint(0, 6)))

    empty.seed([{"content": f"{noise()}N_{i}N{noise()}", "tags": [f"t {i}>-->%"]} for i in range(300)])
    before = {number: row["content"] for number, row in empty.rows().items()}
    assert len(before) == 300
    assert empty.changes() == []
    written = empty.read()
    assert not re.search(r"<script|<img|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|[ \t]$", written, re.MULTILINE)

    # Were a text misread, an edit would show how.
    empty.write(re.sub(r"N_(\d+)N", r"E\1E", written))
    assert empty.changes() == ["edited"] * 300
    blank = " \t\r\n\x85\u2028\u3000"
    expected = {number: re.sub(r"N_(\d+)N", r"E\1E", text).strip(blank) for number, text in before.items()}
    assert {number: row["content"] for number, row in empty.rows().items()} == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
    ids=["CRLF", "BOM", "UTF-16", "no final newline"],
)
def test_an_editors_way_of_saving_is_no_change(notes, save):
    notes.shim.store("請求書は月末に送る\n二行目")
    notes.sync()
    text, path = notes.read(), notes.root / FACTS
    path.write_bytes(save(text))
    assert notes.changes() == []
    assert path.read_bytes() == save(text)
    path.write_bytes(save(text.replace("月末", "月初")))
    assert notes.changes() == ["edited"]
    assert notes.rows()[4]["content"] == "請求書は月初に送る\n二行目"
    assert (b"\r\n" in path.read_bytes()) == (b"\r" in save(text))
    assert path.read_bytes().startswith(codecs.BOM_UTF8) == save(text).startswith(codecs.BOM_UTF8)


def test_what_leaves_the_store_leaves_the_folder_for_good(notes):
    notes.shim.store("Only here", project_id="north/api")
    notes.sync()
    earlier = notes.read()
    notes.store.run("forget", "2", "4", "--yes")
    assert notes.changes() == []
    assert not (notes.root / "projects").exists()
    notes.write(earlier)  # As a checkout of an older commit would.
    assert notes.changes() == []
    assert not [path for path in notes.root.rglob("*") if path.is_file() and b"Beta" in path.read_bytes()]
