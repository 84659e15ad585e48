"""Old threads leave the briefing, and the working folder's memories lead it."""

import datetime

import pytest


def days_ago(days):
    return (datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=days)).isoformat()


def test_an_old_thread_is_not_briefed_but_is_found_and_listed(store, repo):
    store.seed(["The refund path is half done"], kind="thread", timestamp=days_ago(31))
    store.seed(["The export is half done"], kind="thread", timestamp=days_ago(29))
    store.seed(["The audit is half done"], kind="thread", timestamp=days_ago(90), pinned=True)
    store.seed(["The move is half done"], kind="thread", timestamp=days_ago(90), expires_at=days_ago(-9))
    briefing = repo.run("brief").stdout
    assert [word for word in ["refund", "export", "audit", "move"] if word not in briefing] == ["refund"]
    assert "refund path" in repo.run("recall", "refund").stdout
    assert repo.review() == {"mem:1": "old_thread"}
    repo.run("consolidate", "--confirm", "mem:1")
    assert repo.review() == {}
    assert "refund" in repo.run("brief").stdout


RULES = {
    "Components get no default export": ["apps/web/**"],
    "Every app has a health route": ["apps/"],
    "Prices come from one table": ["services/billing/**", "apps/*/prices.ts"],
    "Commit subjects are imperative": [],
    "Types are never any": ["*.ts"],
    "Amounts are integers of cents": ["services/billing/**"],
    "The admin has no cache": ["apps/web-admin/"],
}


@pytest.mark.parametrize("asker", ["command", "shim"])
def test_a_monorepo_briefs_the_working_folder_first(store, repo, asker):
    repo.add("apps/web/page.ts", "services/billing/tax.py")
    for text, files in RULES.items():
        repo.remember(text, *files, kind="rule")

    def briefed(folder):
        if asker == "command":
            text = repo.run("brief", folder=repo.folder / folder).stdout
        else:
            text = store.shim(folder=repo.folder / folder, project="auto").call("brief")["briefing"]
        return [rule.split()[0] for rule in sorted((rule for rule in RULES if rule in text), key=text.index)]

    assert briefed("apps/web") == ["Components", "Prices", "Every", "Types", "Commit"]
    assert briefed("services/billing") == ["Amounts", "Prices", "Types", "Commit"]
    assert len(briefed(".")) == len(RULES)
    assert "integers of cents" in repo.on_edit("services/billing/tax.py")


def test_a_busy_folder_does_not_crowd_out_the_decisions_of_this_one(store, repo):
    repo.add("apps/web/page.ts")
    old = {"kind": "decision", "project_id": "example.org/shop/api", "timestamp": days_ago(100)}
    store.seed(["The shop front renders on the server"], files=["apps/web/"], **old)
    store.seed([f"Tax decision {n}" for n in range(8)], files=["services/billing/"], **old)
    assert "on the server" not in repo.run("brief").stdout
    briefing = repo.run("brief", folder=repo.folder / "apps/web").stdout
    assert briefing.index("on the server") < briefing.index("Tax decision")
