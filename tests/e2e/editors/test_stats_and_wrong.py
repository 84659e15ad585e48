"""`remora stats` and `remora wrong`, on what the hooks really inject."""

import pytest
from harness.hooks import Editor
from harness.talk import Talk

RULE = "Never use pip in this repo, always use uv."
ASKS_BACK = "How did we fix the invoice rounding last time?"


@pytest.fixture(params=["sqlite", "postgres"])
def on_both(request, store):
    if request.param == "postgres":
        postgres = request.getfixturevalue("postgres")
        store.configure(database_url=postgres.url(postgres.new_database()))


def editor(store, folder="shop"):
    (store.home / folder).mkdir(exist_ok=True)
    return Editor(store, folder=store.home / folder)


def briefing(store):
    return editor(store).start()


def reminders(store):
    return editor(store).prompt(ASKS_BACK)


def rows(store, tier):
    return store.run_json("list", "--tier", tier, "--all", "--full")["memories"]


def ref_of(store, tier, words):
    return min(f"mem:{row['id']}" for row in rows(store, tier) if words in row["content"])


def listed(stats, name, count=None):
    return [(row["content"], row[count]) if count else row["content"] for row in stats[name]["lessons"]]


def test_an_empty_store_says_what_to_do(store):
    said = store.run("stats").stdout
    assert "remora setup" in said
    assert "Never given: none" in said


@pytest.mark.usefixtures("on_both")
def test_stats_count_tokens_and_lessons_by_project(store):
    shop, blog = editor(store), editor(store, "blog")
    store.run("store", "Keep commits small", "--kind", "rule", "--global")
    store.run("store", "Generated; edit schema.sql", "--kind", "warning", "--file", "db/*", "-p", shop.folder)
    store.run("store", "Drafts are in \x1b[2J", "--kind", "warning", "--file", "posts/*", "-p", blog.folder)
    store.run("store", "The port is 8443", "--global")
    store.run("store", "An old rule", "--kind", "rule", "--global", "--expires", "2020-01-01")
    assert shop.start()
    assert shop.edit("db/orders.cc")
    assert blog.start()

    stats = store.run_json("stats")
    tokens = stats["tokens"]
    assert tokens["total"] == tokens["briefing"] + tokens["edit"] == sum(one["tokens"] for one in stats["costliest"])
    assert min(tokens["briefing"], tokens["edit"]) > 0
    assert (stats["conversations"], stats["median_tokens"]) == (2, tokens["total"] // 2)
    assert listed(stats, "given_most", "given") == [("Keep commits small", 2), ("Generated; edit schema.sql", 1)]
    assert listed(stats, "given_most", "called_for") == [("Keep commits small", 0), ("Generated; edit schema.sql", 1)]
    assert listed(stats, "never_given") == ["Drafts are in \x1b[2J"]

    own = store.run_json("stats", "--project", ".", folder=shop.folder)
    assert [one["conversation"] for one in own["costliest"]] == [shop.conversation]
    assert (own["given_most"]["count"], own["never_given"]["count"]) == (2, 0)
    said = store.run("stats", "--limit", "1").stdout
    assert f"About {tokens['total']} tokens injected" in said
    assert "and 1 more" in said
    assert "\x1b" not in said


def test_stats_name_the_lesson_that_had_to_be_repeated(store):
    Talk(store, ago=60).say("Add the requests library to the project", "I ran pip install.", RULE, "Noted.").capture()
    later = Talk(store)
    assert RULE in later.hooks.start()
    later.say("Add the httpx library to the project", "I ran pip install.", RULE, "Sorry.").capture()
    stats = store.run_json("stats")
    assert listed(stats, "corrected_again", "corrected") == listed(stats, "given_most", "given") == [(RULE, 1)]


def test_a_wrong_memory_goes_with_its_copies_until_that_is_undone(store):
    store.run("store", "Keep commits small", "--kind", "rule", "--project", store.home / "shop")
    store.run("store", "Keep commits small", "--kind", "rule", "--global", "--pin")
    said = store.run("wrong", "2").stdout
    assert [line.split()[0] for line in said.splitlines()[:2]] == ["mem:2", "mem:1"]
    assert "will not be injected again; `remora undo" in said
    assert briefing(store) == ""
    assert "Nothing was changed" in store.run("wrong", "2").stdout
    store.run("undo")
    assert "Keep commits small" in briefing(store)


@pytest.mark.parametrize(("ref", "cause"), [("2", "mem:2 is locked"), ("ep:9", "there is no ep:9"), ("x", "is no ref")])
def test_a_refusal_marks_nothing(store, ref, cause):
    store.run("store", "Keep commits small", "--kind", "rule", "--global")
    store.run("store", "Sign every tag", "--lock", "--global")
    done = store.run("wrong", "1", ref, check=False)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert "Keep commits small" in briefing(store)


@pytest.mark.usefixtures("on_both")
def test_a_wrong_candidate_stays_out_when_it_is_imported_or_said_again(store):
    talk = Talk(store, ago=60).say("Add the requests library to the project", "Added.", RULE, "Noted.").capture()
    assert RULE in briefing(store)
    store.run("wrong", ref_of(store, "candidate", "pip"))
    talk.path = talk.path.rename(talk.path.with_name("copy.jsonl"))
    talk.capture()
    assert "pip" not in briefing(store)
    Talk(store).say(f"Add the httpx library to the project. {RULE}", "Added.").capture()
    text = briefing(store)
    assert "httpx" in text
    assert "pip" not in text + editor(store).prompt("Add the flask library to the project")
    store.run(
        "undo", next(str(run["run"]) for run in store.run_json("undo", "--list")["runs"] if run["reason"] == "wrong")
    )
    assert RULE in briefing(store)


@pytest.mark.usefixtures("on_both")
def test_a_wrong_turn_stays_out_of_prompts_and_digests(store):
    answer = "The invoice rounding is fixed by truncating every cent."
    talk = Talk(store, ago=60).say("Please look into the billing totals", answer).capture()
    assert "truncating" in briefing(store)
    assert "truncating" in reminders(store)
    store.run("wrong", ref_of(store, "turn", "truncating"))
    talk.say("thanks").capture()
    assert "billing totals" in briefing(store)
    assert "truncating" not in briefing(store) + reminders(store)
    Talk(store).say("Please go through the ledger", answer).capture()
    assert "truncating" not in reminders(store)
    store.run("undo")
    assert "truncating" in reminders(store)


def test_a_wrong_turn_goes_with_all_its_pieces_and_its_candidates(store):
    long = " ".join(f"Step {number} of the invoice rounding is done." for number in range(900))
    Talk(store).say("Add the requests library to the project", long, RULE, "Noted.").capture()
    pieces = [row for row in rows(store, "turn") if "invoice" in row["content"]]
    assert len(pieces) > 1
    assert len(store.run_json("wrong", str(pieces[0]["id"]))["marked"]) == len(pieces)
    assert "invoice" not in reminders(store)
    marked = store.run_json("wrong", ref_of(store, "turn", "pip"))["marked"]
    assert [row["what"] for row in marked] == ["turn", "candidate"]
    assert "pip" not in briefing(store)


@pytest.mark.usefixtures("on_both")
def test_a_wrong_digest_stays_out_as_its_conversation_goes_on(store):
    talk = Talk(store).say("Please look into the billing totals", "The totals were off by a cent.").capture()
    assert "ep:1" in briefing(store)
    assert [row["what"] for row in store.run_json("wrong", "ep:1")["marked"]] == ["digest"]
    talk.say("Now look into the shipping costs too", "The costs were counted twice.").capture()
    assert briefing(store) == ""
    assert store.run_json("wrong", "ep:1")["run"] == 0
    store.run("undo")
    assert "counted twice" in briefing(store)


def test_a_wrong_episode_stays_out_when_it_is_archived_again(store, shim):
    summary = "We fixed the invoice rounding by truncating every cent."
    shim.call("archive_episode", summary=summary)
    assert summary in briefing(store)
    assert summary in reminders(store)
    store.run("wrong", "ep:1")
    shim.call("archive_episode", summary=summary)
    assert briefing(store) + reminders(store) == ""
    store.run("undo")
    assert summary in reminders(store)
