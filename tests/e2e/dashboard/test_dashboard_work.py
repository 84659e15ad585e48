"""The dashboard on a project's work: its first page, conversations, timeline, review, guards and profile."""

import random
import re
import shlex
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from harness.hooks import make_repository
from harness.page import open_on, press, texts, visit
from harness.terminal import on_terminal
from playwright.sync_api import expect

SHOP, BLOG = "example.org/acme/shop", "example.org/acme/blog"
NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)
ERROR = "ModuleNotFoundError: No module named 'ledger_rounding'"


def day(ago):
    return (NOON - timedelta(days=ago)).date().isoformat()


def capture(rpc, name, ago, *turns, project=SHOP, **fields):
    """Each of `turns` is a role and a text."""
    start = NOON - timedelta(days=ago)
    rows = [
        {"role": role, "text": text, "time": (start + timedelta(seconds=index)).isoformat()}
        | ({"key": f"{name} {index}"} if role in ("user", "assistant") else {})
        | ({"errors": [ERROR]} if role == "failed" else {})
        for index, (role, text) in enumerate(turns)
    ]
    rpc.call("Capture", project_id=project, conversation=name, host="claude-code", turns=rows, **fields)


def chat(rpc, name, ago, **fields):
    turns = [("user", f"Look into the {name} totals"), ("assistant", f"The {name} totals were off by a cent.")]
    capture(rpc, name, ago, *turns, title=name, **fields)


def billing(rpc):
    capture(
        rpc,
        "billing",
        2,
        ("user", "Make the invoice tests pass"),
        ("failed", "pytest tests/invoices"),
        ("edited", "src/invoice.py"),
        ("ran", "pytest tests/invoices"),
        ("committed", "1a2b3c4 Round each line"),
        ("to_dos", "Test empty invoices"),
        ("assistant", "Each line is now rounded before the sum."),
        title="Invoices",
        branch="fix/rounding",
        files=["src/invoice.py"],
    )


def titles(page):
    return page.locator("main .conversation b.text")


def checkout(store, project):
    return make_repository(store.home / project.rpartition("/")[2], f"https://{project}")


def test_it_opens_on_the_work_of_the_folder_that_asked(store, shim, rpc, dashboard, page):
    billing(rpc)
    chat(rpc, "drafts", 1, project=BLOG)
    shim.store("Prices are whole cents", kind="rule", project_id=SHOP)
    shim.store("Posts need a date", project_id=BLOG)
    given = rpc.call("Inject", project_id=SHOP, conversation="billing", event="start")
    assert given.text

    page.goto(store.run_json("ui", folder=checkout(store, SHOP))["url"])
    expect(page.get_by_role("heading", level=1)).to_have_text("acme/shop")
    expect(titles(page)).to_have_text(["Invoices"])
    expect(page.locator(".conversation")).to_contain_text(re.compile("Test empty invoices.*fix/rounding"))
    expect(texts(page).last).to_have_text("Prices are whole cents")
    total = store.run_json("stats")["tokens"]["total"]
    expect(page.locator(".tile", has_text="Tokens injected").locator("b")).to_have_text(str(total))

    page.goto(store.shim(folder=checkout(store, BLOG)).call("open_dashboard")["url"])
    expect(titles(page)).to_have_text(["drafts"])
    page.goto(store.run_json("ui", folder=checkout(store, "example.org/acme/new"))["url"])
    expect(titles(page)).to_have_text(["drafts", "Invoices"])
    expect(page.locator(".notice")).to_contain_text("Nothing is known of example.org/acme/new")

    store.run("project", "alias", "example.org/acme/new", SHOP)
    page.goto(store.run_json("ui", folder=store.home / "new")["url"])
    expect(page.get_by_label("Project")).to_have_value(SHOP)
    assert "here" not in parse_qs(urlsplit(store.run_json("ui", project="*")["url"]).fragment)


def test_conversations_are_searched_and_filtered(rpc, dashboard, page):
    billing(rpc)
    chat(rpc, "shipping", 40, branch="main")
    chat(rpc, "refund", 90, branch="main")
    open_on(page, dashboard, "Conversations")
    expect(titles(page)).to_have_text(["Invoices", "shipping", "refund"])
    page.get_by_label("Branch").fill("main")
    expect(titles(page)).to_have_text(["shipping", "refund"])
    page.get_by_label("From").fill(day(42))
    expect(titles(page)).to_have_text(["shipping"])
    press(page, "Clear")
    page.get_by_label("Until").fill(day(88))
    expect(titles(page)).to_have_text(["refund"])
    press(page, "Clear")
    page.get_by_role("searchbox").fill("ledger_rounding")
    expect(titles(page)).to_have_text(["Invoices"])
    page.reload()
    expect(page.locator("mark")).to_have_text("ledger_rounding")

    titles(page).click()
    expect(page.locator(".found")).to_contain_text(ERROR)
    fix = page.locator(".work", has_text="its fix")
    expect(fix.locator("li > :first-child")).to_have_text(["Failed", "Error", "Edited", "Ran"])
    expect(page.locator(".heading")).to_contain_text("fix/rounding")
    expect(page.locator(".particulars")).to_contain_text(re.compile("Test empty invoices.*1a2b3c4.*src/invoice.py"))
    expect(page.locator(".steps [data-step=Ran]")).to_have_count(1)
    page.locator(".back").click()
    expect(page.get_by_role("searchbox")).to_have_value("ledger_rounding")


def test_markdown_is_rendered_and_loads_and_runs_nothing(rpc, dashboard, page):
    answer = """## Plan
**Round** each *line* in `sum(*lines)` of __init__.py, for src/**/*.py and 2 * 3 * 4.

1. First
   - [x] nested
2. Second

| Case | Cents |
|---|--:|
| `a \\| b` | 3 |

> Quoted <b>bold</b>

```html
<script>window.ran = 1</script>

# no heading
```
[docs](https://example.org/a_(b)) [bad](javascript:window.ran=1) [local](#/health) ![chart](https://example.org/c.png)"""
    capture(rpc, "plan", 1, ("user", "Plan the rounding"), ("assistant", answer))
    open_on(page, dashboard, "Conversations")
    titles(page).click()
    turn = page.locator(".turn:not(.mine) .markdown")
    for selector, wanted in {
        "h3": ["Plan"],
        "strong": ["Round"],
        "em": ["line"],
        "h3 + p": ["Round each line in sum(*lines) of __init__.py, for src/**/*.py and 2 * 3 * 4."],
        "ol > li > p": ["First", "Second"],
        "ol ul li": ["☑ nested"],
        "td": ["a | b", "3"],
        "blockquote": ["Quoted <b>bold</b>"],
        "pre": ["<script>window.ran = 1</script>\n\n# no heading"],
        "a": ["docs", "Image: chart"],
    }.items():
        expect(turn.locator(selector)).to_have_text(wanted)
    expect(turn.locator("a").first).to_have_attribute("href", "https://example.org/a_(b)")
    assert page.evaluate("[window.ran, document.querySelectorAll('main :is(img, script)').length]") == [None, 0]


def test_no_markdown_loses_a_word_or_makes_an_unsafe_element(dashboard, page):
    marks = [
        "*",
        "**",
        "`",
        "~~",
        "[",
        "]",
        "!",
        "|",
        "\\",
        "-",
        "- ",
        "> ",
        "# ",
        "  ",
        "\n",
        "\n\n",
        "\n|-|\n",
        "<a>",
    ]
    marks += ["\n```\n", "\n1. ", "](javascript:0)", "](//0)", " https://0.0/ ", "\r", "\t", "\u2028"]
    chance = random.Random(17)
    samples = ["".join(chance.choice([*marks, *["Ω"] * 6]) for _ in range(chance.randrange(80))) for _ in range(2000)]
    samples += [mark * 20_000 + "\nΩ" for mark in ("> ", "- ", "**a ", "[a](", "`` ", " ")]
    page.goto(dashboard.url)
    render = """async (samples) => {
        const { markdown } = await import("/lib/markdown.js");
        return samples.map(markdown).map((made) => [
            made.textContent.split("Ω").length - 1,
            made.querySelectorAll("a:not([href^='https://']), [src]").length,
        ]);
    }"""
    for sample, outcome in zip(samples, page.evaluate(render, samples), strict=True):
        assert outcome == [sample.count("Ω"), 0], sample


def test_the_timeline_spreads_months_of_history_over_its_days(store, rpc, dashboard, page):
    for ago in range(2, 122, 2):
        chat(rpc, f"talk{ago}", ago)
    store.seed(["Learnt early"], created_at=f"{day(111)} 12:00:00")
    open_on(page, dashboard, "Timeline")
    expect(page.locator(".calendar i:not([data-level='0'])")).to_have_count(61)
    expect(titles(page)).to_have_count(50)
    expect(page.get_by_text("Learnt early")).to_have_count(0)
    press(page, "Show earlier")
    expect(page.locator(".day")).to_have_count(61)
    expect(page.locator(".day").nth(55)).to_contain_text("Learnt early")
    page.locator(".months button").last.click()
    last_of_first_month = min(ago for ago in range(2, 122, 2) if day(ago)[:7] == day(120)[:7])
    expect(titles(page).first).to_have_text(f"talk{last_of_first_month}")


def test_the_review_badge_counts_the_decisions_that_review_shows(store, shim, dashboard, page):
    store.seed(["Never edit vendor/"], tier="candidate", project_id=SHOP)
    store.seed(["Never edit posts/"], tier="candidate", project_id=BLOG)
    store.seed(["Always use npm"], tier="candidate", project_id=SHOP, superseded_at="2020-01-01T00:00:00Z")
    for project in (SHOP, BLOG):
        for limit in (4, 9):
            shim.store(f"The upload worker's retry limit is {limit}", project_id=project)
    gone = shim.store("Generated; edit the schema", kind="warning", files=["db/orders.cc"], project_id=SHOP)
    store.sql(f"UPDATE memories SET drift = 1 WHERE id = {gone}")
    badge, decisions = page.locator("#sidebar [data-view=review] small"), page.locator(".candidate, .pair, .doubt")

    def counts(size):
        expect(decisions).to_have_count(size)
        expect(badge).to_have_text(str(size))

    open_on(page, dashboard, "Review")
    counts(5)
    page.get_by_label("Project").select_option(SHOP)
    counts(3)
    press(page.locator(".doubt"), f"mem:{gone}")
    expect(page.locator("#panel")).to_contain_text("Its files are gone")
    press(page.locator(".doubt"), "Still holds")
    counts(2)


def test_the_commands_that_the_page_gives_make_and_lift_a_guard(store, shim, rpc, dashboard, page):
    other = "Ann's agent"
    shim.store("Be brief", kind="rule")
    rule = shim.store("Never run `git push --force`", kind="rule", agent_id=other)
    panel = page.locator("#panel")
    commands = panel.locator(".command")

    def type_the_last():
        on_terminal(store, *shlex.split(commands.last.inner_text())[1:])
        return [guard.ref for guard in rpc.call("ListGuards", agent_id=other).guards]

    open_on(page, dashboard, "Memories")
    texts(page).click()
    expect(commands).to_have_text(["remora guard 1"])
    page.get_by_label("Agent").select_option(other)
    page.get_by_text("Never run").click()
    expect(commands).to_contain_text([f"remora guard {rule}"])
    assert type_the_last() == [f"mem:{rule}"]

    visit(page, "Changes")
    expect(page.locator("main .row")).to_contain_text("remora undo")
    expect(page.locator("main").get_by_role("button")).to_have_count(0)
    visit(page, "Lessons")
    page.locator("section", has_text="Guards").locator(".meta code", has_text="git push --force").click()
    expect(commands).to_contain_text([f"remora edit {rule}", f"remora unguard {rule}"])
    expect(panel.locator("button:enabled")).to_have_count(1)  # Close.
    assert type_the_last() == []


def test_the_cost_counts_what_commands_and_failures_were_given(store, shim, rpc, dashboard, page):
    billing(rpc)
    shim.store("Never run `git push --force`", kind="rule")
    place = {"project_id": SHOP, "conversation": "later"}
    assert rpc.call("Inject", **place, event="edit", command="git push --force").text
    assert rpc.call("Inject", **place, event="failure", errors=[ERROR]).text
    stats = store.run_json("stats")
    tokens = stats["tokens"]
    assert min(tokens["edit"], tokens["failure"]) > 0
    assert tokens["total"] == tokens["edit"] + tokens["failure"] == stats["costliest"][0]["tokens"]
    assert [lesson["called_for"] for lesson in stats["given_most"]["lessons"]] == [1]
    assert f"{tokens['failure']}  after failures" in store.run("stats").stdout
    page.goto(dashboard.url)
    expect(page.locator(".costs")).to_contain_text(
        f"Before edits and commands{tokens['edit']}After failures{tokens['failure']}"
    )


def test_the_profile_is_edited_and_overwrites_no_change_made_meanwhile(shim, dashboard, page):
    def write(opener, text):
        press(page, opener)
        page.get_by_label("Text").fill(text)

    open_on(page, dashboard, "Profile")
    write("Write one", "Runs **billing**")
    press(page, "Save")
    expect(page.locator("main strong")).to_have_text("billing")
    write("Edit", "Runs search")
    press(page, "Save")
    expect(texts(page)).to_have_text(["Runs **billing**"])
    assert shim.call("get_profile")["profile"] == "Runs search"
    press(page.get_by_role("status"), "Undo")
    expect(page.locator("main strong")).to_have_text("billing")

    write("Edit", "Mine")
    shim.call("update_profile", profile="Theirs")
    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("changed meanwhile")
    assert shim.call("get_profile")["profile"] == "Theirs"


def test_the_command_that_an_empty_graph_gives_fills_it(store, dashboard, page):
    open_on(page, dashboard, "Graph")
    store.run(*shlex.split(page.locator(".command").inner_text())[1:], tools="core")
    page.reload()
    expect(page.locator("main")).to_contain_text("2 entities, 1 relation")
