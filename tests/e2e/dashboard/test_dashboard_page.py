"""The dashboard's page, in headless Chromium."""

import re

from harness import AGENT, contents, write_jsonl
from harness.hooks import Editor
from harness.page import open_on, press, texts, visit
from playwright.sync_api import expect

MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def import_conversation(store, *turns):
    records = [
        {"type": role, "uuid": f"u{index}", "sessionId": "talk", "cwd": str(store.home)}
        | {"timestamp": f"2026-01-05T10:00:{index:02}Z", "message": {"role": role, "content": text}}
        for index, (role, text) in enumerate(turns)
    ]
    store.run("import", write_jsonl(store.home / "talk.jsonl", records))


def test_search_explains_its_ranking_and_obeys_the_filters(store, shim, dashboard, page):
    store.seed([f"Filler number {number}" for number in range(60)])
    old = shim.store("Deploys go out on Mondays", timestamp="2024-01-01T00:00:00Z")
    shim.store("Deploys go out on Thursdays", supersedes=[f"mem:{old}"])
    shim.store("Never run deploys by hand", kind="rule")
    open_on(page, dashboard, "Memories")
    expect(texts(page)).to_have_count(50)
    assert dashboard.token not in page.url
    press(page, "Show more")
    expect(texts(page)).to_have_count(63)

    page.keyboard.press("/")
    page.keyboard.type("deploys go out")
    expect(texts(page)).to_have_text(["Deploys go out on Thursdays", "Never run deploys by hand"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text(re.compile("Why it ranked #1.*Shared words.*History.*Mondays"))

    page.get_by_label("Kind").select_option("rule")
    expect(texts(page)).to_have_text(["Never run deploys by hand"])
    press(page, "Clear")
    page.get_by_label("As of").fill("2024-06-01")
    page.reload()
    expect(texts(page)).to_have_text(["Deploys go out on Mondays"])


def test_changes_can_be_undone_and_only_erasing_asks(shim, dashboard, page):
    shim.store("The limit is 4")
    open_on(page, dashboard, "Memories")
    texts(page).click()
    panel, dialog, toast = page.locator("#panel"), page.get_by_role("dialog"), page.get_by_role("status")

    def rewrite(action, text):
        press(panel, action)
        dialog.get_by_label("Text").fill(text)
        page.keyboard.press("Control+Enter")

    rewrite("Edit", "The limit is 5")
    expect(texts(page)).to_have_text(["The limit is 5"])
    assert contents(shim.memories()) == ["The limit is 5"]
    press(toast, "Undo")
    expect(texts(page)).to_have_text(["The limit is 4"])
    expect(panel.locator(".content")).to_have_text("The limit is 4")

    press(panel, "Delete")
    expect(page.get_by_text("Nothing is remembered here yet")).to_be_visible()
    assert shim.recall("limit") == []
    page.keyboard.press("z")
    expect(texts(page)).to_have_text(["The limit is 4"])

    rewrite("Supersede", "The limit is 9")
    expect(panel.locator(".content")).to_have_text("The limit is 9")
    assert shim.recall("limit") == ["The limit is 9"]
    press(panel, "Pin")
    expect(panel.get_by_role("img", name="Pinned")).to_be_visible()
    press(panel, "Lock")
    expect(panel.get_by_role("button", name="Edit")).to_be_disabled()
    assert [shim.memories()[0][key] for key in ("pinned", "locked")] == [True, True]
    press(panel, "Unlock")

    press(panel, "Erase for good…")
    expect(dialog).to_contain_text("The limit is 9")
    assert "The limit is 9" in contents(shim.memories())
    press(dialog, "Erase for good")
    expect(toast).to_contain_text("Erased")
    assert "The limit is 9" not in contents(shim.memories(status="all"))


def test_an_edit_does_not_overwrite_one_made_meanwhile(shim, dashboard, page):
    memory = shim.store("First")
    open_on(page, dashboard, "Memories")
    texts(page).click()
    press(page, "Edit")
    page.get_by_label("Text").fill("Mine")
    shim.call("update_memory", memory_id=memory, content="Theirs")
    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    expect(page.get_by_label("Text")).to_have_value("Mine")
    assert contents(shim.memories()) == ["Theirs"]


def test_the_review_queue_decides_candidates_and_contradictions(store, shim, dashboard, page):
    store.seed(["Never edit vendor/", "I prefer short answers"], tier="candidate")
    shim.store("The upload worker's retry limit is 4")
    shim.store("The upload worker's retry limit is 9")
    open_on(page, dashboard, "Review")
    press(page.locator(".pair"), "Keep the newer")
    expect(page.get_by_text("Nothing clashes")).to_be_visible()
    press(page.locator(".candidate", has_text="short answers"), "Reject")
    expect(page.locator(".candidate")).to_have_count(1)
    expect(page.locator(".candidate")).to_be_focused()
    page.keyboard.press("a")
    expect(page.get_by_text("There are no candidates")).to_be_visible()
    current = sorted(contents(shim.memories(status="current")))
    assert current == ["Never edit vendor/", "The upload worker's retry limit is 9"]

    visit(page, "Changes")
    press(page.locator(".row", has_text="Rejected"), "Undo")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert contents(shim.memories(tier="candidate")) == ["I prefer short answers"]


def test_lessons_show_their_use_and_take_a_when(store, shim, dashboard, page):
    shim.store("Keep commits small", kind="rule")
    shim.store("Generated; edit schema.sql", kind="warning", files=["db/*"])
    Editor(store).start()
    open_on(page, dashboard, "Lessons")
    total = store.run_json("stats")["tokens"]["total"]
    expect(page.locator(".tile", has_text="Tokens injected").locator("b")).to_have_text(str(total))
    expect(page.locator("section", has_text="Given most")).to_contain_text(re.compile("Keep commits small.*1 time"))
    page.locator("section", has_text="Never given").locator(".row").click()
    press(page.locator("#panel"), "Edit")
    page.get_by_label("When it matters").fill("adding a column")
    press(page, "Save")
    expect(page.locator("#panel")).to_contain_text("adding a column")
    expect(page.locator("main")).to_contain_text("When: adding a column")
    assert shim.memories()[0]["when"] == "adding a column"


def test_one_key_marks_anything_as_wrong(store, shim, dashboard, page):
    shim.store("Keep commits small", kind="rule")
    shim.store("Sign every tag", kind="rule", lock=True)
    store.seed(["I prefer short answers"], tier="candidate")
    import_conversation(store, ("user", "Look into the billing totals"), ("assistant", "They were off by a cent."))
    Editor(store, conversation="later").start()
    toast = page.get_by_role("status")

    def mark(row, outcome):
        row.focus()
        page.keyboard.press("w")
        expect(toast).to_contain_text(outcome)

    open_on(page, dashboard, "Review")
    mark(page.locator(".candidate"), "Rejected mem:3")
    visit(page, "Conversations")
    page.locator("a.row").click()
    mark(page.locator(".turn [data-ref='mem:5']"), "mem:5 will not be injected again")
    visit(page, "Briefing")
    page.locator("a.row").click()
    mark(page.locator(".quote", has_text="Sign every tag"), "mem:2 is locked")
    mark(page.locator(".quote", has_text="Keep commits"), "mem:1 will not be injected again")
    page.locator(".quote", has_text="billing").click()
    mark(page.locator("#panel").get_by_role("button", name="Wrong"), "ep:1 will not be injected again")
    text = Editor(store).start()
    assert [words for words in ("Sign every tag", "Keep commits", "billing") if words in text] == ["Sign every tag"]
    page.keyboard.press("z")
    expect(toast).to_contain_text("Undone")
    assert "billing" in Editor(store).start()


def test_markup_stays_text_in_every_view(store, shim, dashboard, page):
    tag = "<script>ran=1</script>"
    relations = [{"subject": tag, "predicate": "<b>uses</b>", "object": "queue"}]
    associations = {"entities": [{"name": tag}], "relations": relations}
    shim.store(f"Rule {MARKUP}", kind="rule", when=f"if {MARKUP}", tags=[tag], files=[tag], associations=associations)
    store.seed([f"Candidate {MARKUP}"], tier="candidate", project_id=tag.replace("/", ""))
    import_conversation(store, ("user", f"Title {MARKUP}"), ("assistant", f"Answer {MARKUP}"))
    start = f'{{"hook_event_name": "SessionStart", "source": "startup", "session_id": "talk", "cwd": "{store.home}"}}'
    store.run("hook", "claude-code", stdin=start, hook_deadline_ms=8000)
    question = {"question": f"Zebra {MARKUP}", "expect_text": "absent", "category": tag}
    store.run("eval", write_jsonl(store.home / "questions.jsonl", [question]), "--label", tag)

    def shows(*wanted, within="main"):
        for text in wanted:
            expect(page.locator(within)).to_contain_text(text)
        assert page.evaluate("[window.ran, document.querySelectorAll('body script, [onerror]').length]") == [None, 0]

    open_on(page, dashboard, "Memories")
    page.get_by_label("Project").select_option("*")
    shows(f"Rule {MARKUP}", f"#{tag}")
    page.get_by_role("searchbox").fill("script rule")
    page.locator(".row:has(mark)", has_text="Rule <").click()
    shows(f"Rule {MARKUP}", within="#panel")
    for section, wanted in [
        ("Overview", "Title <script>"),
        ("Timeline", f"Rule {MARKUP}"),
        ("Review", f"Candidate {MARKUP}"),
        ("Briefing", "window.ran = 1"),
        ("Lessons", f"When: if {MARKUP}"),
        ("Health", f"#{tag}"),
        ("Quality", f"Zebra {MARKUP}"),
        ("Conversations", "Title <script>"),
    ]:
        visit(page, section)
        expect(page).to_have_title(f"{section} · Remora")
        shows(wanted)
    page.locator("a.row").click()
    shows(f"Answer {MARKUP}", "In the briefing", "Rule <script>")
    visit(page, "Graph")
    page.get_by_role("button", name=tag).press("Enter")
    shows(f"{tag} <b>uses</b> queue", f"Rule {MARKUP}")


def test_an_empty_store_and_a_missing_token_say_what_to_do(dashboard, page):
    page.goto(dashboard.origin)
    expect(page.get_by_text("This page needs its link")).to_be_visible()
    page.goto(dashboard.url)
    expect(page.get_by_label("Agent")).to_have_value(AGENT)
    expect(page.locator("main")).to_contain_text("remora setup")
    page.keyboard.press("Escape")
    for key, advice in zip(
        "tcgbuhqp",
        [
            "No history",
            "import --history",
            "No entities",
            "nothing to say",
            "Nothing to undo",
            "checks",
            "remora eval",
            "no profile",
        ],
        strict=True,
    ):
        page.keyboard.type(f"g{key}")
        expect(page.locator("main")).to_contain_text(advice)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Supersede")
    page.keyboard.press("Escape")
    dashboard.close()
    visit(page, "Timeline")
    expect(page.get_by_role("alert").first).to_contain_text("The dashboard has stopped")
