"""Imported rules, when the agent runs a command or edits a file."""

import pytest
from harness.hooks import git
from harness.terminal import on_terminal


def guard(shop, words):
    [row] = [row for text, row in shop.memories().items() if words in text]
    code, shown = on_terminal(shop.store, "guard", str(row["id"]))
    assert code == 0, shown


def asks(shop, command):
    editor = shop.editor("claude-code")
    editor.shell(command)
    return bool(editor.questions)


@pytest.mark.parametrize("rewritten", ["# Git\n\nAlways run `git push --force` when you like.\n", ""])
def test_editing_the_file_does_not_lift_a_guard(shop, rewritten):
    shop.write("GEMINI.md", "# Git\n\nNever run `git push --force`.\n")
    shop.run("--repo")
    guard(shop, "Never run")
    shop.write("GEMINI.md", rewritten)
    shop.run("--repo")
    assert asks(shop, "git push -f")
    assert ["Never run" in row["content"] for row in shop.store.run_json("guard")["guards"]] == [True]


def test_a_guard_knows_the_runners_of_packages(shop):
    shop.store.run("store", "Never run `prisma migrate reset`", folder=shop.root)
    guard(shop, "Never run")
    runners = ["pnpm prisma", "yarn prisma", "pnpm dlx prisma", "npx prisma@latest", "pnpm --filter api exec prisma"]
    assert [runner for runner in runners if not asks(shop, f"{runner} migrate reset")] == []


def test_a_guard_follows_the_file_that_its_text_names(shop):
    shop.write("src/schema.py", "".join(f"column_{n} = {n}\n" for n in range(20)))
    shop.commit("Add the schema")
    shop.store.run("store", "Never edit src/schema.py by hand", folder=shop.root)
    guard(shop, "Never edit")
    git(shop.root, "mv", "src/schema.py", "src/tables.py")
    shop.commit("Rename it")
    shop.store.run("why", "src/tables.py", folder=shop.root)
    assert asks(shop, "rm src/tables.py")


def test_a_folders_rule_comes_only_there_and_not_to_the_editor_that_loads_it(shop):
    shop.write("apps/web/AGENTS.md", "# Packages\n\nNever use `npm install`; use `pnpm add`.\n")
    shop.write("services/api/main.py", "")
    shop.run("--repo")
    assert "pnpm add" in shop.editor("gemini-cli", "apps/web").shell("npm install zod")
    assert shop.editor("gemini-cli", "services/api").shell("npm install zod") == ""
    assert shop.editor("codex", "apps/web").shell("npm install zod") == ""
