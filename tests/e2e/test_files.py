"""`remora files`: memories as Markdown, and edits that flow back."""

import codecs
import contextlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import unicodedata
from pathlib import Path

import pytest
from harness import AGENT, BIN, PATIENCE, wait_until, write_jsonl

FACTS = "global/facts.md"
RULES = "global/rules.md"


class Notes:
    """A folder, and the store that it is synced with."""

    def __init__(self, store, root):
        self.store = store
        self.root = root
        self.shim = store.shim()

    def sync(self, *flags):
        return self.store.run_json("files", self.root, *flags)

    def changes(self):
        """Syncs, checks that a second sync finds nothing to do, and returns what the first did to the store."""
        done = sorted(change["what"] for change in self.sync()["changes"])
        again = self.sync()
        assert again["changes"] + again["written"] + again["removed"] == []
        return done

    def refusal(self):
        before = self.tree(), self.rows()
        done = self.store.run("files", self.root, check=False)
        assert done.returncode == 1
        assert (self.tree(), self.rows()) == before
        return done.stderr

    def rows(self):
        return {row["id"]: row for row in self.shim.memories(status="current")}

    def texts(self):
        return sorted(row["content"] for row in self.rows().values())

    def seed(self, records):
        path = self.store.home / "seed.jsonl"
        lines = [{"_type": "memory", "agent_id": AGENT, **record} for record in records]
        self.shim.call("import_memories", input_path=write_jsonl(path, lines))

    def tree(self):
        return {str(path.relative_to(self.root)): path.read_bytes() for path in self.root.rglob("*.md")}

    def read(self, name=FACTS):
        return (self.root / name).read_text()

    def write(self, text, name=FACTS):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def replace(self, old, new, name=FACTS):
        assert old in self.read(name)
        self.write(self.read(name).replace(old, new), name)

    def append(self, text, name=FACTS):
        self.write((self.read(name) if (self.root / name).exists() else "") + text, name)

    def line(self, words, name=FACTS):
        [line] = [line for line in self.read(name).splitlines(keepends=True) if words in line]
        return line

    def cut(self, words, name=FACTS):
        line = self.line(words, name)
        self.replace(line, "", name)
        return line

    @contextlib.contextmanager
    def started(self, *flags):
        output = self.store.home / "output"
        with (
            output.open("w") as sink,
            subprocess.Popen(
                [BIN / "remora", "files", self.root, *flags], env=self.store.environment(), stdout=sink, stderr=sink
            ) as process,
        ):
            try:
                yield process, output
            finally:
                process.kill()


THREE = ["Alpha ships on Monday", "Beta needs a review", "Gamma is frozen"]


@pytest.fixture
def empty(store, tmp_path):
    return Notes(store, tmp_path / "my nötes")


@pytest.fixture
def notes(empty):
    """Three facts, which have the ids 1 to 3, and a folder that holds them."""
    for text in THREE:
        empty.shim.store(text)
    empty.sync()
    return empty


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = {"HOME": str(folder.parent), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *settings, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout


# From the store to the files.


def test_current_memories_are_written_by_project_and_kind(empty):
    shim = empty.shim
    shim.store("Never edit vendor/", kind="rule", project_id="github.com/shop/api", tags=["build"], pinned=True)
    shim.store("Steps:\n\n1. tag\n2. push", project_id="/home/x/y", files=["a b/*.sh"], lock=True)
    old = shim.store("The limit is 4")
    shim.store("The limit is 9", supersedes=[f"mem:{old}"])
    shim.store("Gone by", expires_at="2001-01-01")
    shim.store("Somebody else's", agent_id="other")
    assert "3 memories in 3 files" in empty.store.run("files", empty.root).stdout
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


# From the files to the store.


def test_edits_additions_moves_and_removals_are_one_run(notes):
    notes.replace("Monday", "Friday")
    notes.append(notes.cut("Beta"), "projects/north/rules.md")
    notes.cut("Gamma")
    notes.append("- Delta is new\n")
    notes.write("* One\n  and more\n1. Two\n", "projects/south/decision.md")
    said = notes.store.run("files", notes.root).stdout
    assert {row["content"]: (row["project_id"], row.get("kind", "fact")) for row in notes.rows().values()} == {
        "Alpha ships on Friday": ("", "fact"),
        "Beta needs a review": ("north", "rule"),
        "Delta is new": ("", "fact"),
        "One\nand more": ("south", "decision"),
        "Two": ("south", "decision"),
    }
    assert notes.rows()[2]["content"] == THREE[1]
    assert [row["id"] for row in notes.shim.memories(status="retired")] == [3]
    assert set(notes.tree()) == {FACTS, "projects/north/rules.md", "projects/south/decisions.md"}
    assert notes.shim.call("get_history", ref="mem:1")["history"][-1]["host"] == "files"

    [run] = re.findall(r"remora undo (\d+)", said)
    notes.store.run("undo", run)
    assert notes.texts() == THREE
    assert notes.changes() == []
    assert re.findall(r"^- (.*) <", notes.read(), re.MULTILINE) == THREE
    assert set(notes.tree()) == {FACTS}


def test_more_changes_than_one_call_takes_are_still_one_run(empty):
    empty.write("".join(f"- Item number {i}\n" for i in range(1100)))
    run = empty.sync()["run"]
    assert len(empty.rows()) == 1100
    empty.store.run("undo", str(run))
    assert empty.rows() == {}


def test_the_marker_sets_pin_tags_and_files(notes):
    notes.replace(notes.line("Beta"), notes.line("Beta").replace("-->", "pinned #ci file:src/*.cc -->"))
    notes.shim.call("update_memory", memory_id=2, tags=["db"], content="Beta is late")
    assert notes.changes() == ["edited"]
    row = notes.rows()[2]
    assert (row["content"], row["pinned"], row["tags"]) == ("Beta is late", True, ["db", "ci"])
    assert row["files"] == ["src/*.cc"]
    notes.replace(" pinned #db", "")
    assert notes.changes() == ["edited"]
    assert (notes.rows()[2].get("pinned"), notes.rows()[2]["tags"]) == (None, ["ci"])


def test_headings_prose_order_and_other_files_are_kept(notes):
    mine = "## Mine\n\nSome words.\n\n```\n- not a memory\n```\n\n"
    notes.replace("- Alpha", mine + notes.cut("Gamma") + "- Alpha")
    notes.write("- not one either\n", "README.md")
    notes.write("- nor this\n", "global/ideas.md")
    notes.shim.store("Delta is new")
    assert notes.changes() == []
    assert mine in notes.read()
    assert re.findall(r"^- (\w+) .*mem:", notes.read(), re.MULTILINE) == ["Gamma", "Alpha", "Beta", "Delta"]
    assert notes.read("global/ideas.md") == "- nor this\n"
    [note] = notes.sync()["notes"]
    assert "global/ideas.md" in note


def test_a_new_file_without_bullets_is_kept_and_remarked_on(empty):
    empty.write("Use tabs.\n", RULES)
    [note] = empty.sync()["notes"]
    assert "no bullet" in note
    assert "Use tabs." in empty.read(RULES)


def test_a_copied_line_starts_a_memory_and_a_lost_marker_changes_nothing(notes):
    notes.replace("- Alpha", notes.line("Alpha").replace("Alpha", "Omega") + "- Alpha")
    notes.replace(notes.line("Beta"), f"- {THREE[1]}\n")
    notes.append(f"- {THREE[2]}\n")
    assert notes.changes() == ["added"]
    assert [row["content"] for _, row in sorted(notes.rows().items())] == [*THREE, "Omega ships on Monday"]
    assert notes.read().count("Gamma") == 1


@pytest.mark.parametrize("first", ["cut", "paste"])
def test_a_move_that_is_saved_in_two_steps_keeps_the_memory(notes, first):
    line = notes.line("Beta")
    without = notes.read().replace(line, "")
    steps = [lambda: notes.write(without), lambda: notes.write(line, RULES)]
    for step in steps if first == "cut" else reversed(steps):
        step()
        notes.changes()
    assert notes.texts() == THREE
    assert notes.rows()[2]["kind"] == "rule"


def test_a_dry_run_tells_what_the_real_one_does(notes, tmp_path):
    notes.replace("Monday", "Friday")
    notes.cut("Gamma")
    notes.write("- Use tabs\n", RULES)
    before = notes.tree()
    trial = notes.sync("--dry-run")
    assert (notes.tree(), notes.texts()) == (before, THREE)
    real = notes.sync()
    del real["changes"][-1]["ref"], real["run"]
    assert trial == {**real, "dry_run": True}
    assert notes.store.run_json("files", tmp_path / "absent", "--dry-run")["written"] == [FACTS, RULES]
    assert not (tmp_path / "absent").exists()


def test_a_secret_is_removed_from_the_store_and_the_file(notes):
    token = "ghp_" + "Zq3Xv8Lm1Tb6" * 3
    notes.replace("Monday", f"Monday with {token}")
    notes.append(f"- The deploy token is {token}\n")
    assert "Secrets were removed" in notes.store.run("files", notes.root).stdout
    assert len(notes.rows()) == 4
    assert token not in notes.read()
    assert notes.store.files_holding(token) == []


# When the two sides disagree.


def test_a_conflict_keeps_both_sides(notes):
    notes.replace("Monday", "Friday")
    notes.shim.call("update_memory", memory_id=1, content="Alpha ships on Sunday")
    notes.cut("Beta")
    notes.shim.call("update_memory", memory_id=2, content="Beta is approved")
    notes.replace("frozen", "thawed")
    notes.shim.store("Gamma is gone", supersedes=["mem:3"])
    assert notes.changes() == ["conflict", "conflict"]
    typed = ["Alpha ships on Friday", "Gamma is thawed"]
    assert notes.texts() == sorted([*typed, "Alpha ships on Sunday", "Beta is approved", "Gamma is gone"])
    assert sorted(row["content"] for row in notes.shim.memories(tags=["conflict"])) == typed
    assert all(text in notes.read() for text in notes.texts())


def test_an_editor_that_did_not_reload_undoes_nothing(notes):
    buffer = notes.read()
    notes.shim.store("Delta came later")
    notes.shim.call("update_memory", memory_id=2, content="Beta is approved", pinned=True)
    notes.sync()
    for day in ("Friday", "Saturday"):
        notes.write(buffer.replace("Monday", day))
        assert notes.changes() == ["edited"]
    assert notes.texts() == ["Alpha ships on Saturday", "Beta is approved", "Delta came later", THREE[2]]
    assert notes.rows()[2]["pinned"]


def test_an_editor_that_did_not_reload_brings_back_nothing_that_it_once_brought(notes):
    buffer = notes.read().replace("Monday", "Friday") + "- Delta is private\n- The limit is 4\n- Epsilon is a draft\n"
    notes.write(buffer)
    notes.sync()
    notes.store.run("forget", "1", "4", "--yes")
    notes.shim.store("The limit is 9", supersedes=["mem:5"])
    notes.shim.call("update_memory", memory_id=6, content="Epsilon is final")
    notes.sync()
    notes.write(buffer)
    result = notes.sync()
    assert (result["changes"], len(result["notes"])) == ([], 3)
    assert notes.texts() == [THREE[1], "Epsilon is final", THREE[2], "The limit is 9"]
    assert "private" not in notes.read()


def test_a_bullet_that_was_removed_can_be_typed_again(notes):
    for _ in range(2):
        notes.append("- Delta is new\n")
        assert notes.changes() == ["added"]
        notes.cut("Delta")
        assert notes.changes() == ["retired"]


def test_a_locked_memory_stays_and_the_typed_text_too(notes):
    for number in (1, 2, 3):
        notes.shim.call("lock_memory", memory_id=number)
    notes.replace("Monday", "Friday")
    notes.cut("Beta")
    notes.append(notes.cut("Gamma"), RULES)
    result = notes.sync()
    assert (result["changes"], len(result["notes"])) == ([], 3)
    assert notes.changes() == []
    assert notes.texts() == THREE
    assert re.findall(r"^- (.*) <", notes.read(), re.MULTILINE) == THREE
    assert notes.read().count("> Alpha ships on Friday\n") == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda notes: shutil.rmtree(notes.root),
        lambda notes: shutil.rmtree(notes.root / "global"),
        lambda notes: (notes.root / FACTS).unlink(),
        lambda notes: notes.write(""),
        lambda notes: notes.write("\n"),
        lambda notes: notes.write(notes.line("remora:end")),
    ],
    ids=["no folder", "emptied folder", "no file", "emptied file", "blank file", "only the end line"],
)
def test_what_is_missing_or_emptied_deletes_nothing(notes, damage):
    before = notes.tree()
    damage(notes)
    assert notes.changes() == []
    assert (notes.texts(), notes.tree()) == (THREE, before)


def test_a_file_that_is_cut_anywhere_changes_nothing(empty):
    # A project for each length, so that one sync meets every cut.
    texts = ["請求 <!-- x\n\n- two 😀", "Last one"]
    empty.seed([{"content": text, "project_id": f"p{i}", "tags": ["ci"]} for i in range(220) for text in texts])
    empty.sync()
    before = empty.tree()
    for length in range(220):
        name = f"projects/p{length}/facts.md"
        assert len(before[name]) < 220
        (empty.root / name).write_bytes(before[name][: min(length, len(before[name]) - 2)])
    assert empty.changes() == []
    assert empty.tree() == before


def test_a_file_that_is_still_being_written_is_waited_for(notes):
    text = notes.read().replace("frozen", "thawed")
    with (notes.root / FACTS).open("w") as editor, notes.started() as (process, _):
        editor.write(text[:70])
        editor.flush()
        assert "another program is writing" in notes.store.run("files", notes.root, "--dry-run", check=False).stderr
        editor.write(text[70:])
        editor.close()
        process.wait(PATIENCE)
    notes.sync()
    assert notes.texts() == [*THREE[:2], "Gamma is thawed"]


def test_a_file_that_is_saved_during_a_sync_is_not_overwritten(notes):
    def has_connected(process):
        with contextlib.suppress(FileNotFoundError):
            return any("socket:" in str(path.readlink()) for path in Path(f"/proc/{process.pid}/fd").glob("[3-9]"))

    notes.append("- First save\n")
    service = notes.store.service()
    os.kill(service.pid, signal.SIGSTOP)
    with notes.started() as (process, _):
        try:
            wait_until(lambda: has_connected(process), "the sync has read the files, and waits for the store")
            notes.append("- Second save\n")
        finally:
            os.kill(service.pid, signal.SIGCONT)
        assert process.wait(PATIENCE) == 0
    assert notes.texts() == sorted([*THREE, "First save", "Second save"])
    assert notes.changes() == []


@pytest.mark.parametrize(
    "lost", [["global", "projects", ".remora-sync"], ["projects", ".remora-sync"], [".remora-sync"]]
)
def test_a_crash_between_steps_loses_and_doubles_nothing(notes, tmp_path, lost):
    """The store is written first, then each file, then the base. `lost` is what the crash came before."""
    notes.shim.store("Delta is contested")
    notes.sync()
    notes.replace("Monday", "Friday <private>at nine</private>")
    notes.append(notes.cut("Beta") + "- New, with <private>a secret</private>\n", "projects/north/rules.md")
    notes.cut("Gamma")
    notes.replace("contested", "mine")
    notes.shim.call("update_memory", memory_id=4, content="Delta is theirs")
    before = shutil.copytree(notes.root, tmp_path / "before")
    notes.sync()
    rows, tree = notes.rows(), notes.tree()
    assert len(rows) == 5
    for name in lost:
        shutil.rmtree(notes.root / name)
        shutil.copytree(before / name, notes.root / name)
    assert notes.changes() == []
    assert (notes.rows(), notes.tree()) == (rows, tree)


def test_a_damaged_base_costs_only_the_removals(notes):
    [base] = notes.root.glob(".remora-sync/base-*")
    base.write_bytes(base.read_bytes()[:-9])
    notes.cut("Beta")
    notes.replace("Monday", "Friday")
    assert notes.changes() == ["edited"]
    assert "Beta" in notes.read()


def test_another_stores_ids_mean_nothing(notes, make_store):
    other = Notes(make_store("other"), notes.root)
    theirs = ["One of theirs", "Two of theirs", THREE[0]]
    for text in theirs:
        other.shim.store(text)
    notes.replace("review", "rewrite")
    notes.cut("Gamma")
    assert other.changes() == ["added"]
    assert [row["content"] for _, row in sorted(other.rows().items())] == [*theirs, "Beta needs a rewrite"]
    assert notes.changes() == ["added"] * 3
    assert notes.texts() == sorted({*THREE, *theirs, "Beta needs a rewrite"})


def test_a_copy_of_the_store_that_reused_an_id_keeps_its_memory(notes, make_store, tmp_path):
    notes.store.run("backup", tmp_path / "copy.db")
    other = Notes(make_store("other"), notes.root)
    other.store.run("restore", tmp_path / "copy.db")
    for side, word in ((notes, "Ours"), (other, "Theirs")):
        for number in (4, 5, 6):
            assert side.shim.store(f"{word} {number}") == number
    notes.sync()
    notes.replace("Ours 4", "Ours 4, edited")
    notes.append(notes.cut("Ours 5"), RULES)
    notes.cut("Ours 6")
    before = other.rows()
    assert other.changes() == ["conflict"]
    assert {number: other.rows()[number] for number in before} == before


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("- Beta", "<<<<<<< HEAD\n- Ours\n=======\n- Theirs\n>>>>>>> main\n- Beta", 4, "merge conflict"),
        ("- Alpha", "Alpha", 3, "in no bullet"),
        ("- Beta", "  - Beta", 4, "two markers"),
        ("- Beta", "```\n- Beta", 5, "block of code"),
        ("-->\n- Gamma", "pined -->\n- Gamma", 4, "pined"),
        ("-->\n- Gamma", "\n- Gamma", 4, "-->"),
        ("needs", "x" * 17000, 4, "limit"),
    ],
    ids=["merge conflict", "no dash", "nested", "open fence", "misspelt", "open marker", "too long"],
)
def test_a_broken_file_is_refused_by_line_and_nothing_changes(notes, old, new, line, cause):
    notes.write("- A good rule\n", RULES)
    notes.replace(old, new)
    said = notes.refusal()
    assert f"{FACTS}:{line}: " in said
    assert cause in said


def test_another_encoding_is_refused(notes):
    (notes.root / RULES).write_bytes("- one\n- café".encode("latin-1"))
    assert f"{RULES}:2: this is not UTF-8" in notes.refusal()


def test_links_are_not_followed(notes, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "facts.md").write_text("- Not ours\n")
    (notes.root / "projects").mkdir()
    (notes.root / "projects/north").symlink_to(outside)
    notes.shim.store("A northern fact", project_id="north")
    assert "is a link" in notes.refusal()
    assert (outside / "facts.md").read_text() == "- Not ours\n"


# Watching.


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_watching_follows_both_sides(notes, stop):
    def settled(words):
        wait_until(lambda: any(words in text for text in notes.texts()), f"the store has {words}")
        wait_until(lambda: output.read_text().count("remora undo") > len(seen), "the sync has ended")
        seen.append(words)

    seen = []
    with notes.started("--watch") as (process, output):
        notes.shim.store("Delta came later")
        wait_until(lambda: "Delta" in notes.read(), "the file follows the store")

        notes.write(notes.read().replace("Monday", "Friday"), "global/.facts.md.swp")
        (notes.root / "global/.facts.md.swp").replace(notes.root / FACTS)
        settled("Friday")

        good = notes.read()
        notes.write("<<<<<<< HEAD\n" + good)
        wait_until(lambda: "merge conflict" in output.read_text(), "it has complained")
        notes.write(good.replace("frozen", "thawed"))
        settled("thawed")

        notes.root.rename(notes.root.with_name("moved away"))
        wait_until((notes.root / FACTS).exists, "the folder is back")
        process.send_signal(stop)
        assert process.wait(PATIENCE) == 0
    assert notes.texts() == ["Alpha ships on Friday", THREE[1], "Delta came later", "Gamma is thawed"]


def test_watching_outlives_the_service_and_prints_a_line_of_json_for_each_sync(notes):
    with notes.started("--watch", "--json") as (_, output):
        wait_until(output.read_text, "it has synced once")
        notes.store.service().kill()
        notes.append("- After the crash\n")
        wait_until(lambda: "added" in output.read_text(), "it has synced again")
    assert [len(json.loads(line)["changes"]) for line in output.read_text().splitlines()] == [0, 1]
