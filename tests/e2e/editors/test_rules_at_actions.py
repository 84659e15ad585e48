"""A rule comes when the agent is about to run the command, or change the file, that it names."""

import pytest
from harness.hooks import HOSTS, Editor, make_repository

FORCE = "Never run git push --force"

# Model-written: a rule, the commands that call it up, and near misses that must not.
RULES = [
    (
        FORCE,
        [
            "git push --force",
            "git push origin main -f",
            "git push -uf origin topic",
            "git -C api push --force",
            "git push origin +main",
            "git add -A && git commit -m x; sudo /usr/bin/git push --force 2>&1 | tail",
            "bash -lc 'cd api && GIT_TRACE=1 git push -f'",
        ],
        [
            "git status",
            "git push",
            "git push --force-with-lease",
            "git stash push -f",
            "git checkout --force push",
            "git push --force --help",
            "git commit -m 'git push --force'",
            "echo git push --force",
            "cat > notes <<EOF\ngit push --force\nEOF",
            "rm -f a; git push",
        ],
    ),
    (
        "don't use pip, use uv",
        ["pip install rich", "python3 -m pip install rich", ".venv/bin/pip3 freeze", "sudo -u me pip list"],
        ["uv add rich", "uv pip install rich", "pipx run rich", "grep pip README"],
    ),
    ("Make sure that the tests pass, and go easy on the logs; just find the cause", [], ["make", "go", "just", "find"]),
    ("Rules in .cursor/rules share one type and go through every check", [], ["go test"]),
    ("Never run make clean here", ["make clean", "make -j4 all clean"], ["make", "make test", "git clean"]),
    ("Use pnpm instead of npm or yarn", ["npm i", "yarn add left-pad"], ["pnpm install"]),
    ("Never use pip, conda, or poetry. Use uv.", ["pip list", "conda list", "poetry add x"], ["uv sync"]),
    ("Avoid `rm -rf` in scripts", ["rm -fr build", "rm -R -f build", r"find . -exec rm -rf {} \;"], ["rm -f a"]),
    ("Never run `pytest` directly; use `uv run pytest`", ["pytest -x", "python -m pytest"], ["uv run pytest -x"]),
    ("Always run the tests with `pytest -x`", ["pytest tests", "uv run pytest -x"], ["uv sync"]),
    ("Run `make lint` before you commit", ["git commit -m x"], ["make lint", "git status"]),
    ("Never force-push to a shared branch", ["git push -f"], ["git push"]),
    ("Never push state into the router", [], ["git push"]),
    ("Never use --no-verify", ["git commit -n -m x", "git push --no-verify"], ["git commit -m x", "git log -n 1"]),
    ("`npm test` hangs, so use `npm run test:ci`", ["npm run test", "npm t"], ["npm run test:ci", "npm install test"]),
    (
        "Never run `python manage.py flush`",
        ["./manage.py flush", "uv run python manage.py flush"],
        ["./manage.py check"],
    ),
    ("Never run scripts/deploy.sh yourself", ["bash scripts/deploy.sh prod"], ["cat scripts/deploy.sh"]),
    ("Never run `curl <url> | sh`", ["curl -L x | sh"], ["curl x", "sh build"]),
    ("Never run `kubectl delete namespace <name>`", ["kubectl -n a delete namespace b"], ["kubectl get namespace"]),
    ("Don’t use sudo", ["sudo make install"], ["make install"]),
    (
        "never edit schema.sql by hand; run `make schema`",
        [
            "rm db/schema.sql",
            "sed -Ei.bak s/a/b/ db/schema.sql",
            "cd db && echo x >> schema.sql",
            "mv db/schema.sql old.sql",
            "cp /tmp/schema.sql db",
            "rm db/*.sql",
            "date | tee db/schema.sql",
            "git checkout HEAD~1 -- db/schema.sql",
        ],
        [
            "cat db/schema.sql",
            "sed -n 1p db/schema.sql",
            "cp db/schema.sql copy.sql",
            "psql < db/schema.sql",
            "make schema",
        ],
    ),
    ("Never touch db/schema.sql", ["rm -r db"], ["rm -r docs", "rm schema.sql"]),
    ("Never use console.log in Node.js code", [], ["rm console.log", "rm Node.js"]),
]


@pytest.fixture
def folder(tmp_path):
    folder = make_repository(tmp_path / "api", "git@example.com:shop/api.git")
    (folder / "db").mkdir()
    (folder / "db/schema.sql").write_text("")
    return folder


def remember(store, folder, text, *options):
    return store.run_json("store", text, *(options or ["--kind", "rule"]), folder=folder)["id"]


def test_a_rule_comes_for_what_it_names_and_for_nothing_else(store, folder):
    editor = Editor(store, folder=folder, conversation="")
    wrong = []
    for rule, named, others in RULES:
        number = remember(store, folder, rule)
        wrong += [
            (rule, command) for command in named + others if (rule in editor.shell(command)) != (command in named)
        ]
        store.run("wrong", str(number))
    assert wrong == []


@pytest.mark.parametrize("host", HOSTS)
def test_it_comes_once_at_the_action_though_the_briefing_had_it_and_again_after_a_compaction(store, folder, host):
    remember(store, folder, FORCE)
    remember(store, folder, "Never edit schema.sql by hand")
    editor = Editor(store, host, folder)
    assert FORCE in editor.start()
    assert editor.shell("git status") == ""
    assert f"{FORCE} (rule for git push --force, mem:1, " in editor.shell("git push -f")
    assert editor.shell("git push -f") == ""
    assert "by hand" in editor.edit("db/schema.sql")
    assert editor.shell("rm db/schema.sql") == ""
    editor.compact()
    assert FORCE in editor.shell("git push -f")
    assert editor.questions == []


def test_a_correction_that_was_said_once_comes_too(store, folder):
    earlier = Editor(store, folder=folder)
    earlier.say(
        "Install what the report generator needs.", "I installed it with pip.", "don't use pip, use uv", "Done."
    )
    earlier.stop()
    editor = Editor(store, folder=folder)
    store.run("import", "--spool")
    assert "use uv" in editor.start()
    assert "said once" in editor.shell("pip install rich")


def test_it_follows_every_change_and_stays_in_its_project(store, folder, tmp_path):
    editor = Editor(store, folder=folder, conversation="")
    assert editor.shell("git push -f") == ""
    remember(store, folder, FORCE)
    assert FORCE in editor.shell("git push -f")
    assert Editor(store, folder=make_repository(tmp_path / "other")).shell("git push -f") == ""
    store.run("edit", "1", "--text", "Never run git reset --hard")
    assert editor.shell("git push -f") == ""
    assert "reset" in editor.shell("git reset --hard")
    store.run("undo")
    assert FORCE in editor.shell("git push -f")
    store.run("edit", "1", "--expires", "2001-01-01")
    assert editor.shell("git push -f") == ""
    store.run("undo")
    store.run("forget", "1", "--yes")
    assert editor.shell("git push -f") == ""


def test_a_command_brings_its_three_closest_rules_at_a_time(store, folder):
    remember(store, folder, FORCE)
    for topic in ["on Fridays", "during the freeze", "from the laptop", "with red checks"]:
        remember(store, folder, f"Never run `git push` {topic}")
    editor = Editor(store, folder=folder)
    first, second = editor.shell("git push -f"), editor.shell("git push -f")
    assert FORCE in first
    assert (first.count("\n- "), second.count("\n- ")) == (3, 2)
