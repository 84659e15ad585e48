"""What the hooks tell the service of a failed command, a compaction and the branch, in each editor's words."""

import datetime
import json

import pytest
from harness.hooks import HOSTS, Editor, git, make_repository

ERROR = "ModuleNotFoundError: No module named 'yaml'"
TRACE = f'Traceback (most recent call last):\n  File "/srv/report.py", line 3, in <module>\n{ERROR}\n'
REQUEST = "Make the monthly report generator read its settings from the YAML file."


@pytest.fixture
def folder(tmp_path):
    return make_repository(tmp_path / "api", "git@example.com:shop/api.git")


def work(store, editor):
    """Captures a conversation in which an error is overcome."""
    editor.transcript = store.home / f"{editor.conversation}.jsonl"
    editor.say(REQUEST)
    with editor.transcript.open("a") as file:
        steps = [("python report.py", f"Exit code 1\n{TRACE}"), ("uv add pyyaml", "ok"), ("python report.py", "ok")]
        for number, (command, output) in enumerate(steps):
            call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": number == 0}
            for role, block in ("assistant", call), ("user", result):
                line = {"type": role, "uuid": f"{editor.conversation}{role}{number}", "sessionId": editor.conversation}
                line |= {"cwd": str(editor.folder), "timestamp": datetime.datetime.now(datetime.UTC).isoformat()}
                file.write(json.dumps(line | {"message": {"role": role, "content": [block]}}) + "\n")
    store.run("import", editor.transcript)
    editor.transcript = None


@pytest.mark.parametrize("host", HOSTS)
def test_a_failure_brings_its_fix_though_a_pipe_hides_its_status(store, folder, host):
    work(store, Editor(store, folder=folder))
    editor = Editor(store, host, folder)
    assert editor.shell("python report.py", "All done\n") == ""
    assert editor.shell("cat old.log", TRACE) == ""
    assert editor.shell("python report.py", "KeyError: 'month'\n", 1) == ""
    assert "uv add pyyaml" in editor.shell("python report.py", TRACE, 1)
    assert "uv add pyyaml" in Editor(store, host, folder).shell("python report.py 2>&1 | tail -5", TRACE)


def test_a_command_that_went_well_starts_no_service(store):
    result = {"stdout": "ok", "stderr": "", "interrupted": False}
    assert (
        Editor(store).send("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=result) == ""
    )
    assert not (store.home / ".remora/logs/remora-index.log").exists()


@pytest.mark.parametrize("host", HOSTS)
def test_the_task_comes_back_once_after_a_compaction(store, folder, host):
    store.run("store", "Never deploy on a Friday", "--kind", "rule", folder=folder)
    editor = Editor(store, host, folder)
    editor.start()
    work(store, editor)
    editor.compact()
    after = editor.start("compact") if host in ("claude-code", "codex") else editor.prompt("go on")
    assert REQUEST in after.partition("before it was compacted")[2]
    assert ("Friday" in after) == (host not in ("cursor", "copilot-cli"))
    assert editor.prompt("go on") == ""


def test_the_briefing_knows_the_branch(store, folder):
    git(folder, "switch", "--create", "yaml")
    for request, branch in (REQUEST, "yaml"), ("Rename the invoice exporter and update all of its callers.", "main"):
        editor = Editor(store, folder=folder)
        editor.say(request, "That is done, and the tests of it pass again.")
        lines = [json.loads(line) | {"gitBranch": branch} for line in editor.transcript.read_text().splitlines()]
        editor.transcript.write_text("".join(json.dumps(line) + "\n" for line in lines))
        store.run("import", editor.transcript)
    assert REQUEST in Editor(store, folder=folder).start().partition("on this branch")[2].partition("## ")[0]
