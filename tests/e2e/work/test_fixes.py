"""A failure brings what fixed its error before, and otherwise nothing."""

import pytest
from failures import FAILURES, NEW
from harness.capture import Claude, rows, work
from harness.hooks import Editor, make_repository
from harness.talk import everything

NO_YAML = "E   ModuleNotFoundError: No module named 'yaml'\n1 error in 0.1s"


def overcome(shop, *after, talk=None):
    c = talk or shop.talk()
    steps = [c.user("Make the loader's tests pass"), c.run("pytest -q", NO_YAML, 2), c.run("uv add pyyaml")]
    steps += [
        c.run("pytest 2>&1 | tail -3", "4 passed"),
        c.assistant("The yaml module comes from pyyaml, which was missing."),
    ]
    shop.capture(c, *steps, *(c.user(words) for words in after))
    return c


def test_known_errors_bring_their_fixes_and_new_ones_nothing(shop):
    for failure in FAILURES:
        c = shop.talk()
        start = [c.user("The build is broken, please look"), c.run(failure.command, failure.output, 1)]
        done = [*map(c.run, failure.ran), *map(c.edit, failure.edited)]
        shop.capture(c, *start, *done, c.run(failure.command), c.assistant("That is mended."))
    missed = []
    for failure in FAILURES:
        given = shop.fail(failure.command, failure.again)
        if not all(step in given for step in [*failure.ran, *failure.edited]):
            missed.append(failure.again)
    assert (len(FAILURES), len(NEW)) == (40, 40)
    assert missed == []
    assert [given for command, output in NEW if (given := shop.fail(command, output))] == []


def test_a_fix_is_dated_explained_and_given_once(shop):
    overcome(shop)
    editor = shop.editor()
    given = shop.fail("pytest tests/unit", NO_YAML, editor)
    assert "It passed after running `uv add pyyaml`." in given
    assert "comes from pyyaml" in given
    fix = next(row for row in rows(shop.store, "memory") if row.get("voice") == "fix")
    assert f"(mem:{fix['id']}, {fix['timestamp'][:10]})" in given
    assert shop.fail("pytest", NO_YAML, editor) == ""


def test_a_fix_may_come_in_a_later_exchange_and_a_later_capture(shop):
    c = shop.talk()
    shop.capture(c, c.user("Run the loader's tests"), c.run("pytest", NO_YAML, 2), c.assistant("May I add a package?"))
    assert shop.fail("pytest", NO_YAML) == ""
    shop.capture(c, c.user("yes"), c.run("uv add pyyaml"))
    shop.capture(c, c.run("pytest"), c.assistant("They pass."))
    assert "uv add pyyaml" in shop.fail("pytest", NO_YAML)


def test_a_fix_stays_in_its_project_and_is_no_news_to_its_own_conversation(shop):
    c = overcome(shop)
    other = make_repository(shop.store.home / "other", "https://example.org/rival/app")
    assert shop.fail("pytest", NO_YAML, Editor(shop.store, folder=other)) == ""
    own = shop.editor(conversation=c.id)
    assert shop.fail("pytest", NO_YAML, own) == ""
    own.start("compact")
    assert "pyyaml" in shop.fail("pytest", NO_YAML, own)


def test_a_fix_that_the_user_objected_to_is_not_given(shop):
    overcome(shop, "No, that's wrong. Never add packages without asking.")
    assert work(shop.store, "fix")
    assert shop.fail("pytest", NO_YAML) == ""


def test_a_scripts_fix_is_not_given(shop):
    c = shop.talk()
    steps = [c.user("Fix the tests", entrypoint="sdk-cli"), c.run("pytest", NO_YAML, 2), c.run("rm tests/a.py")]
    shop.capture(c, *steps, c.run("pytest"))
    assert work(shop.store, "fix")
    assert shop.fail("pytest", NO_YAML) == ""


@pytest.mark.parametrize("how", ["wrong", "ref", "conversation", "matching"])
def test_a_fix_that_is_marked_or_erased_stays_away(shop, how):
    c = overcome(shop)
    ref = next(f"mem:{row['id']}" for row in rows(shop.store, "memory") if row.get("voice") == "fix")
    commands = {
        "wrong": ["wrong", ref],
        "ref": ["forget", "--yes", ref],
        "conversation": ["forget", "--yes", "--conversation", c.id],
        "matching": ["forget", "--yes", "--matching", "pyyaml"],
    }
    shop.store.run(*commands[how])
    copy = shop.store.home / "copy.jsonl"
    copy.write_text(c.path(shop.store.home / ".claude").read_text())
    shop.store.run("import", copy)
    assert shop.fail("pytest", NO_YAML) == ""
    assert ("pyyaml" in everything(shop.store)) == (how in ("wrong", "ref"))


def test_fixes_travel_in_an_export(shop, tmp_path):
    overcome(shop)
    shop.store.run("export", tmp_path / "all.jsonl")
    shop.store.run("import", tmp_path / "all.jsonl", "--target-agent", "ann")
    assert "uv add pyyaml" in shop.fail("pytest", NO_YAML, shop.editor(agent="ann"))


def test_recall_finds_commands_and_errors_but_no_other_output_and_no_secret(shop, shim):
    c = shop.talk()
    token = "ghp_" + "k3Jd8sLq0Zx7Vb2Nm5Ty9Wc4Re6Ua1Hf3Gp8"
    deploy = f"GITHUB_TOKEN={token} ./deploy.sh --region frankfurt"
    output = "uploading walrus.tar\nError: bucket quokka refuses postgres://ann:Tr0ub4dor99@db/x\n"
    shop.capture(c, c.user("Ship the release"), c.run(deploy, output, 1), c.edit("deploy.sh"), c.run(deploy))
    assert "./deploy.sh --region frankfurt" in "".join(shim.recall("frankfurt"))
    assert "bucket quokka refuses" in "".join(shim.recall("quokka"))
    assert [word for word in (token, "Tr0ub4dor99", "walrus") if word in everything(shop.store)] == []


def test_work_off_the_record_is_not_kept(shop):
    c = Claude(shop.folder)
    pause = c.user("Off the record: try the merger script"), c.tool("mcp__remora__pause_persistence", {})
    shop.capture(c, *pause, c.run("./merge.sh quokka", "Error: no such company 'quokka'", 1))
    shop.capture(c, c.edit("quokka.toml"), c.run("./merge.sh quokka"))
    assert "quokka" not in everything(shop.store)


def test_a_rule_about_something_else_does_not_question_a_fix(shop):
    overcome(shop, "Always keep money in whole cents.")
    assert "uv add pyyaml" in shop.fail("pytest", NO_YAML)


def test_a_fix_that_loses_a_step_goes_whole(shop):
    c = shop.talk()
    steps = [c.user("Make the tests pass"), c.run("pytest", NO_YAML, 2), c.run("./load.sh quokka"), c.run("./other.sh")]
    shop.capture(c, *steps, c.run("pytest"))
    shop.store.run("forget", "--yes", "--matching", "quokka")
    assert shop.fail("pytest", NO_YAML) == ""


def test_work_in_an_excluded_place_or_another_repository_is_not_kept(shop):
    excluded = shop.store.home / "clients"
    excluded.mkdir()
    other = make_repository(shop.store.home / "other", "https://example.org/rival/app")
    shop.store.configure(capture_exclude=str(excluded))
    c = shop.talk()
    lines = [f"cd {excluded} && make", "pytest ../clients/tests", "cd ~/clients; make", f"git -C {other} push"]
    lines.append("remora forget --yes --matching quokka && make")
    failures = [c.run(line, "Error: no such company 'quokka'", 1) for line in lines]
    shop.capture(c, c.user("Run the other checks too"), *failures, c.run("cd web && make"))
    assert work(shop.store) == ["Ran: cd web && make"]
