"""Digests, the briefing's recent conversations, and the task after a compaction."""

import pytest
from harness.capture import rows
from harness.hooks import git
from harness.talk import everything


def digest(store):
    return rows(store, "episode")[-1]["summary"].split("\n")


def refunds(c):
    return [
        c.user("hi"),
        c.assistant("Hello! What shall we work on today?"),
        c.user("Add partial refunds to the billing API"),
        c.assistant("I would add an amount to the refund endpoint. Shall I go ahead?"),
        c.user("yes, do it"),
        c.to_dos("Add the amount", "Write the migration", "Document the endpoint"),
        c.edit("billing/refund.py"),
        c.edit("billing/api.py"),
        c.run("git commit -am 'Take an amount'", "[refunds 1a2b3c4] Take an amount"),
        c.to_dos("Write the migration", "Document the endpoint", done=["Add the amount"]),
        c.assistant("The endpoint now takes an amount, and refuses one above the charge."),
    ]


@pytest.mark.parametrize(
    "goodbye", ["thanks", "Great, that's all for today. Thanks a lot!", "ok I'm off to the dentist"]
)
def test_a_goodbye_is_not_where_work_stopped(shop, goodbye):
    c = shop.talk("refunds")
    shop.capture(c, *refunds(c), c.user(goodbye), c.assistant("You're welcome! Have a good evening."))
    assert digest(shop.store) == [
        "Request: Add partial refunds to the billing API",
        "Outcome: The endpoint now takes an amount, and refuses one above the charge.",
        "Branch: refunds",
        "Commit: 1a2b3c4 Take an amount",
        "Files: billing/api.py, billing/refund.py",
        "To do: Write the migration",
        "To do: Document the endpoint",
    ]
    briefing = shop.editor().start()
    for part in ("now takes an amount", "Branch: refunds", "To do: Write the migration; Document the endpoint"):
        assert part in briefing
    assert "welcome" not in briefing


def test_the_outcome_is_that_of_the_exchange_that_did_most(shop):
    c = shop.talk()
    shop.capture(c, *refunds(c), c.user("Which port does staging use?"), c.assistant("Staging listens on port 8443."))
    shop.capture(c, c.user("commit and push"), c.run("git push"), c.assistant("Pushed everything to the remote."))
    assert digest(shop.store)[1:4] == [
        "Outcome: The endpoint now takes an amount, and refuses one above the charge.",
        "Last request: Which port does staging use?",
        "Last outcome: Staging listens on port 8443.",
    ]


def test_a_failure_is_open_until_its_command_passes(shop):
    c = shop.talk()
    shop.capture(c, *refunds(c), c.run("pytest", "E   KeyError: 'amount'", 1))
    assert digest(shop.store)[-1] == "Failing: pytest"
    shop.capture(c, c.user("go on"), c.edit("billing/api.py"), c.run("pytest"), c.to_dos(done=["Write the migration"]))
    assert digest(shop.store)[-1].startswith("Files: ")


def test_the_briefing_gives_a_few_conversations_and_this_branchs_first(shop):
    for branch, subject in [("refunds", "refunds"), ("main", "logging"), ("main", "search"), ("main", "invoices")]:
        c = shop.talk(branch)
        shop.capture(c, c.user(f"Rework the {subject} module"), c.assistant(f"The {subject} module has been reworked."))

    def order():
        briefing = shop.editor().start()
        found = [subject for subject in ("refunds", "logging", "search", "invoices") if f"the {subject}" in briefing]
        return sorted(found, key=lambda subject: briefing.index(f"the {subject}"))

    assert order() == ["invoices", "search", "logging"]
    git(shop.folder, "checkout", "-b", "refunds")
    assert order() == ["refunds", "invoices", "search"]


def test_the_task_comes_back_after_a_compaction_and_only_then(shop):
    c = shop.talk()
    records = refunds(c)
    correction = [c.user("No, that's wrong: amounts are cents, not floats"), c.edit("billing/api.py")]
    shop.capture(c, *records, *correction, c.run("pytest billing", "E   KeyError: 'amount'", 1))
    editor = shop.editor(conversation=c.id)
    assert "Request" not in editor.start()
    task = editor.start("compact").partition("before it was compacted\n")[2]
    assert [line.rpartition(" (mem:")[0] for line in task.split("\n")[:4]] == [
        "- Request: Add partial refunds to the billing API",
        "- To do: Write the migration; Document the endpoint",
        "- Failing: `pytest billing` with KeyError: 'amount'",
        "- The user corrected: No, that's wrong: amounts are cents, not floats",
    ]


def test_erased_words_leave_the_branch_the_commits_and_the_to_dos(shop):
    c = shop.talk("feature/quokka")
    steps = [c.user("Prepare the new offer"), c.to_dos("Price the quokka plan", "Tell sales")]
    shop.capture(
        c, *steps, c.run("git commit -am x", "[main 1a2b3c4] Add quokka"), c.assistant("The offer is drafted.")
    )
    shop.store.run("forget", "--yes", "--matching", "quokka")
    shop.capture(
        c,
        c.user("And now the newsletter, please"),
        c.edit("quokka/news.md"),
        c.to_dos("Price the quokka plan", "Tell sales", "Post it"),
    )
    assert "quokka" not in everything(shop.store)
    assert digest(shop.store)[-2:] == ["To do: Tell sales", "To do: Post it"]


def test_a_to_do_or_a_branch_from_off_the_record_does_not_come_in_later(shop):
    c = shop.talk()
    shop.capture(c, c.user("Add refunds to the billing API"), c.to_dos("Write the migration"))
    pause = [c.user("Off the record: plan the layoffs"), c.tool("mcp__remora__pause_persistence", {})]
    shop.capture(c, *pause, c.to_dos("Write the migration", "List the quokka staff"))
    c.branch = "quokka-layoffs"
    shop.capture(c, c.user("Back on the record"), c.tool("mcp__remora__resume_persistence", {}))
    shop.capture(
        c, c.user("Now document the refunds"), c.to_dos("Write the migration", "List the quokka staff", "Docs")
    )
    assert "quokka" not in everything(shop.store)
    assert digest(shop.store)[-2:] == ["To do: Write the migration", "To do: Docs"]


def test_an_erased_row_of_work_takes_its_own_files_out_of_the_digest(shop):
    c = shop.talk()
    first = [c.user("Add refunds to the billing API"), c.edit("quokka/terms.py"), c.edit("README.md")]
    shop.capture(c, *first, c.user("Now the readme needs an update"), c.edit("README.md"))
    row = next(row for row in rows(shop.store, "memory") if row.get("voice") == "work")
    shop.store.run("forget", "--yes", f"mem:{row['id']}")
    assert digest(shop.store)[-1] == "Files: README.md"
    assert "quokka" not in everything(shop.store)
