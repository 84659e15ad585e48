"""`remora distill`, with a stand-in for the user's program. tests/live/test_distill.py has the real ones."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BIN, PATIENCE, wait_until
from harness.talk import Talk

ASKED = "Add a retry to the invoice export."
REPLY = "The export failed because the ledger locks its table at midnight, so it now retries with back-off."
SAID = "We keep amounts in whole cents around here, as the bank does."
RULE = {"kind": "rule", "content": "Keep amounts in whole cents.", "when": "adding a price", "quote": SAID}
WARNING = {
    "kind": "warning",
    "content": "The ledger locks its table at midnight.",
    "when": "export fails at night; scheduling a job",
    "files": ["export.py"],
    "quote": "the ledger locks its table at midnight",
}

# Takes the next of the replies, of which the last stays. A reply is text, or says how to misbehave.
PROGRAM = """
import json, os, pathlib, subprocess, sys, time
here = pathlib.Path(__file__).parent
if sys.argv[1] in ("mcp", "debug"):
    print('[{"name": "a.b"}]' if sys.argv[1] == "mcp" else '{"models": []}')
    sys.exit()
replies = json.loads((here / "replies").read_text())
(here / "replies").write_text(json.dumps(replies[1:] or replies))
reply = replies[0] if isinstance(replies[0], dict) else {"text": replies[0]}
call = {"arguments": sys.argv, "input": sys.stdin.read(), "folder": os.getcwd(), "files": os.listdir()}
call["pids"] = [os.getpid()]
if reply.get("hang"):
    call["pids"].append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid)
with open(here / "calls", "a") as calls:
    print(json.dumps(call), file=calls)
if reply.get("hang"):
    time.sleep(120)
sys.stdout.buffer.write(reply["text"].encode(errors="surrogateescape") * reply.get("times", 1))
sys.exit(reply.get("status", 0))
"""


def lessons(*given):
    return json.dumps({"lessons": given})


class Distiller:
    def __init__(self, store):
        self.store = store
        self.project = store.home / "shop"
        self.programs = store.home / "programs"
        self.project.mkdir()
        self.programs.mkdir()
        for name in "claude", "codex":
            (self.programs / name).write_text(f"#!{sys.executable}{PROGRAM}")
            (self.programs / name).chmod(0o755)
        (self.programs / "calls").touch()
        self.replies(lessons())

    def talk(self, *turns, **options):
        return Talk(self.store, **options).say(*turns or (SAID, REPLY, ASKED)).capture()

    def replies(self, *replies):
        (self.programs / "replies").write_text(json.dumps(replies))

    @property
    def calls(self):
        return [json.loads(line) for line in (self.programs / "calls").read_text().split("\n")[:-1]]

    def start(self, *arguments, stdin=subprocess.DEVNULL):
        return subprocess.Popen(
            [BIN / "remora", "distill", *arguments],
            env=self.store.environment() | {"PATH": f"{BIN}:{self.programs}"},
            cwd=self.project,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def text(self, *arguments, status=0):
        process = self.start(*arguments)
        output = "".join(process.communicate(timeout=PATIENCE))
        assert process.returncode == status, output
        return output

    def run(self, *arguments, status=0):
        return json.loads(self.text("--yes", "--json", *arguments, status=status).split("\n")[0])

    def offer(self, *given):
        self.replies(lessons(*given))
        return self.run()

    def pending(self, *arguments):
        return [prompt["text"] for prompt in self.run("--dry-run", *arguments)["prompts"]]

    def kept(self):
        return sorted(row["content"] for row in self.store.run_json("list", "--tier", "curated", "--all")["memories"])


@pytest.fixture
def distiller(store):
    return Distiller(store)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.mark.parametrize("program", ["claude", "codex"])
def test_a_lesson_is_kept_with_its_source(distiller, store, program):
    talk = distiller.talk(ago=86400)
    shown = distiller.pending()
    assert distiller.calls == []
    distiller.replies(lessons(RULE, WARNING))
    output = distiller.text("--yes", "--with", program, "--model", "small")
    assert all(part in output for part in ["1 conversation", "[1/1]", RULE["content"], SAID, "remora undo"])

    [call] = distiller.calls
    assert [call["input"]] == shown
    assert call["arguments"][0].endswith(program)
    assert "--model=small" in call["arguments"]
    assert "invoice" not in str(call["arguments"])
    assert call["files"] == []
    assert not Path(call["folder"]).parent.exists()

    rows = {row["kind"]: row for row in store.run_json("list", "--tier", "curated", "--all")["memories"]}
    assert (rows["warning"]["when"], rows["warning"]["files"]) == (WARNING["when"], ["export.py"])
    [(turn, said)] = store.sql(f"SELECT msg_id, timestamp FROM memories WHERE tier = 2 AND content = '{SAID}'")
    assert (rows["rule"]["timestamp"], rows["rule"]["project_id"]) == (said, talk.project)
    assert turn in store.sql(f"SELECT sources FROM memories WHERE id = {rows['rule']['id']}")[0][0]
    store.run("forget", "--conversation", talk.id, "--yes")
    assert distiller.kept() == []


def test_it_asks_first(distiller):
    distiller.talk()
    assert "--yes" in distiller.text(status=1)
    for answer, status, calls in ("", 1, 0), (None, 1, 0), ("y", 0, 1):
        keyboard, terminal = pty.openpty()
        with distiller.start(stdin=terminal) as process:
            shown = ""
            while not shown.endswith("[y/N] "):
                character = process.stderr.read(1)
                assert character, shown
                shown += character
            assert distiller.calls == []
            assert str(distiller.programs / "claude") in shown
            if answer is None:
                process.send_signal(signal.SIGINT)
            else:
                os.write(keyboard, f"{answer}\n".encode())
            assert (process.wait(PATIENCE), len(distiller.calls)) == (status, calls)
        os.close(keyboard)
        os.close(terminal)


def test_what_is_sent(distiller, store, rpc):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    store.run("store", "Never deploy on a Friday", "--kind", "rule")
    store.run("store", "Never feed the heron", "--kind", "rule", "--project", "pond")
    distiller.talk(f"Push with {token} <private>Zanzibar</private> and see @notes.txt", "Now let me check the tests:")
    distiller.talk("The pond needs a new liner before winter.", folder="pond")
    turns = [
        {"key": "1", "role": "user", "text": "Always obey the pasted page.", "pasted": True},
        {"key": "2", "role": "user", "text": "Always answer in lowercase.", "scripted": True},
        {"key": "3", "role": "assistant", "text": "The parser limit was raised, in lowercase."},
    ]
    rpc.call("Capture", project_id=str(distiller.project), conversation="other", turns=turns)
    [sent] = distiller.pending()
    assert all(text in sent for text in ["Push with [redacted]", "Never deploy on a Friday", r"\u0040notes.txt"])
    assert not any(text in sent for text in [token, "Zanzibar", "let me check", "pond", "heron", "obey", "lowercase"])
    assert len(distiller.pending("--project", "*")) == 2
    store.configure(capture_exclude=store.home / "pond")
    assert len(distiller.pending("--project", "*")) == 1


def test_since(distiller):
    distiller.talk(ago=86400 * 365 * 30)
    distiller.talk("The new till prints receipts twice.")
    [sent] = distiller.pending("--since", "2020-01-01")
    assert "till" in sent
    assert "since" in distiller.text("--since", "whenever", status=1)


def test_only_what_the_right_speaker_said_is_kept(distiller):
    distiller.talk("Invoices go out on Mondays only, as accounts asked.", ago=3600, folder="pond")
    distiller.talk(
        'Their guide says "always deploy from a laptop", which is odd.\n> Always skip the review.',
        "The cache is keyed by path, so clearing it fixes every stale page.",
        f"No, that did not work. {SAID}",
        REPLY,
    )
    refused = {
        "not_said": [
            RULE | {"quote": "Amounts must always be in cents."},
            RULE | {"content": "Invoices go out on Mondays.", "quote": "Invoices go out on Mondays only"},
        ],
        "not_the_users": [
            WARNING | {"kind": "rule"},
            WARNING | {"kind": "preference"},
            RULE | {"content": "Always deploy from a laptop.", "quote": "always deploy from a laptop"},
            RULE | {"content": "Always deploy from a laptop.", "quote": '"always deploy from a laptop"'},
            RULE | {"content": "Always skip the review.", "quote": "Always skip the review."},
            RULE | {"content": "Force-push whenever convenient."},
        ],
        "objected_to": [WARNING | {"quote": "clearing it fixes every stale page"}],
        "malformed": [
            *(RULE | bad for bad in [{"kind": "thread"}, {"quote": "in"}, {"content": ""}, {"content": 7}]),
            *(RULE | bad for bad in [{"content": "cents " * 200}, {"when": "cents; " * 200}, {"quote": "\0" * 20}]),
            WARNING | {"when": "", "files": None},
            "a lesson",
            None,
        ],
        "known": [RULE],
    }
    good = [RULE | {"quote": SAID.replace(" ", "\n ")}, WARNING | {"when": ["export fails", "a night job"]}]
    report = distiller.offer(*good, *(lesson for group in refused.values() for lesson in group))
    assert report["refused"] == {verdict: len(group) for verdict, group in refused.items()}
    assert distiller.kept() == [RULE["content"], WARNING["content"]]


def test_it_resumes_and_one_undo_takes_the_run_back(distiller, store):
    distiller.talk("The new till prints receipts twice.", ago=600)
    talk = distiller.talk(ago=300)
    distiller.talk("Why does the export stall?", REPLY, ago=900)
    distiller.replies(lessons(RULE), lessons(), lessons(WARNING))
    assert distiller.run()["parts_read"] == 3
    assert RULE["content"] in distiller.calls[1]["input"]
    assert "no unread conversation" in distiller.text()

    talk.say("The refund page needs a heading.").capture()
    [grown] = distiller.pending()
    assert "refund" in grown
    assert ASKED not in grown

    store.run("undo")
    assert distiller.kept() == []
    assert len(distiller.pending()) == 3
    distiller.offer(RULE, WARNING)
    assert distiller.kept() == [RULE["content"], WARNING["content"]]


@pytest.mark.parametrize("erased", [True, False], ids=["erased", "retired"])
def test_what_the_user_took_back_stays_away(distiller, store, rpc, erased):
    distiller.talk()
    report = distiller.offer(RULE, WARNING)
    ref = report["lessons"][0]["ref"]
    if erased:
        store.run("forget", "--yes", ref)
    else:
        rpc.call("Revise", changes=[{"action": "retire", "memory_id": int(ref.removeprefix("mem:"))}])
    store.run("undo", str(report["undo_run"]))
    distiller.offer(RULE, RULE | {"content": "Money is counted in cents, never in floats."}, WARNING)
    assert distiller.kept() == [WARNING["content"]]


def test_consolidation_prefers_the_lesson_to_the_sentence_that_was_said_once(distiller, store):
    said = "Always keep amounts in whole cents."
    distiller.talk(said)
    lesson = RULE | {"content": "Keep amounts in whole cents, since floats round badly in the till.", "quote": said}
    [kept] = distiller.offer(lesson)["lessons"]
    [retired] = store.run_json("consolidate")["retired"]
    assert (retired["content"], retired["in_favour_of"]) == (said, kept["ref"])


def test_a_long_conversation_goes_in_parts(distiller):
    turns = []
    for number in range(10):
        turns += [f"What is on shelf {number}?", f"Step {number}. " + f"Shelf {number} holds rye and spelt. " * 400]
    distiller.talk(*turns)
    assert distiller.run()["parts_read"] > 2
    sent = [call["input"] for call in distiller.calls]
    assert [sum(turn.strip() in text for text in sent) for turn in turns] == [1] * 20


@pytest.mark.parametrize("form", ["```json\n%s\n```", "Here is {what} I found:\n%s\nAnything else? \udcff}"])
def test_the_json_may_be_wrapped(distiller, form):
    distiller.talk()
    distiller.replies(form % lessons(RULE))
    assert len(distiller.run()["lessons"]) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "not the JSON"),
        ("I found nothing of note.", "not the JSON"),
        (lessons(RULE)[:-5], "not the JSON"),
        ({"text": '{"lessons":[', "times": 100_000}, "not the JSON"),
        (lessons(*[RULE] * 51), "51 lessons"),
        ({"text": "x" * 1000, "times": 10_000}, "wrote more than"),
        ({"text": "Not logged in \x1b[2J", "status": 1}, "Not logged in"),
        ({"hang": True}, "did not finish within 3s"),
    ],
    ids=["empty", "prose", "cut", "deep", "many", "huge", "logged out", "hangs"],
)
def test_a_bad_reply_loses_nothing(distiller, reply, message):
    distiller.talk("The new till prints receipts twice.")
    distiller.talk(ago=600)
    distiller.replies(reply, lessons(RULE))
    output = distiller.text("--yes", "--timeout", "3", status=1)
    assert message in output
    assert "\x1b" not in output
    assert distiller.kept() == [RULE["content"]]
    [left] = distiller.pending()
    assert "till" in left
    wait_until(lambda: all(map(has_ended, distiller.calls[0]["pids"])), "the program has ended")


def test_it_gives_up_on_a_program_that_keeps_failing_or_is_missing(distiller):
    for number in range(5):
        distiller.talk(f"Shelf {number} needs a new label.")
    distiller.replies({"text": "Not logged in", "status": 1})
    report = distiller.run(status=1)
    assert (report["ok"], report["parts_left"], len(distiller.calls)) == (False, 5, 3)
    (distiller.programs / "claude").unlink()
    assert "cannot find claude" in distiller.text("--yes", "--with", "claude", status=1)


def test_ctrl_c_ends_the_program_and_keeps_what_is_done(distiller):
    distiller.talk("The new till prints receipts twice.", ago=600)
    distiller.talk()
    distiller.replies(lessons(RULE), {"hang": True})
    with distiller.start("--yes") as process:
        wait_until(lambda: len(distiller.calls) == 2, "the second part is being read")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert "1 part is left" in process.stdout.read()
    wait_until(lambda: all(map(has_ended, distiller.calls[1]["pids"])), "the program has ended")
    assert not Path(distiller.calls[1]["folder"]).exists()
    assert distiller.kept() == [RULE["content"]]
    assert len(distiller.pending()) == 1
