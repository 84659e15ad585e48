"""Which sentences go with a memory, where their words are not its own."""

import pytest
from harness.talk import Talk, everything

LONG_AGO = 5 * 86400


def store_and_erase(talk, memory, reply="Saved."):
    ref = talk.call("store", content=memory)["ref"]
    talk.agent(reply).capture()
    talk.shim.call("delete_memory", ref=ref)
    return talk.turns()


@pytest.mark.parametrize(
    ("prompt", "memory", "stays"),
    [
        (
            "Ines is going on sick leave in May. We ship on Mondays.",
            "Ines starts sick leave in May",
            "We ship on Mondays.",
        ),
        ("Pay:\n- Ines earns 91k\n- Olaf earns 78k", "Ines's salary is 91,000", "Pay:\n- Olaf earns 78k"),
        ("Björn wird im März gekündigt. Fix the tests.", "Björn will be dismissed in March", "Fix the tests."),
        ("Lint first. Mind this about Olaf. He got a diagnosis of gout.", "Olaf has arthritis", "Lint first."),
        ("The client is about to go bust. Is the build green?", "Northwind is insolvent", "Is the build green?"),
        (
            "Redis backups run at night. Redis listens on port 6390.",
            "Redis listens on port 6390",
            "Redis backups run at night.",
        ),
    ],
)
@pytest.mark.parametrize("echoes", [False, True], ids=["a plain reply", "a reply that repeats it"])
def test_the_prompt_loses_what_the_memory_came_from(store, prompt, memory, stays, echoes):
    reply = f"Saved: {memory}. The linter is happy." if echoes else "The linter is happy."
    assert store_and_erase(Talk(store).user(prompt), memory, reply) == [stays, "The linter is happy."]


def test_remember_that_points_at_the_exchange_before(store):
    talk = Talk(store).say("Mend the importer", "It is mended.", "Olaf took money from the till.", "That is hard.")
    turns = store_and_erase(talk.user("Remember that."), "Olaf will be dismissed for theft")
    assert turns[:2] == ["Mend the importer", "It is mended."]
    assert "till" not in everything(store)


@pytest.mark.parametrize(
    ("memory", "said", "goes"),
    [
        ("Olaf is being let go on 3 March and his keys must be revoked.", "We are letting Olaf go on 3 March.", True),
        ("Olaf is being let go on 3 March", "We are letting Olaf go on 3 March, so do not tell anyone.", True),
        ("The cache runs on port 6390", "The cache does not run on port 6390.", False),
        ("Use tabs in Python files", "Never use tabs in Python files.", False),
        ("Ines reports to Olaf", "Olaf reports to Ines.", False),
        ("Use pnpm", "How do I use pnpm workspaces with Docker?", False),
        ("Run the tests", "then run all the tests and fix the errors", False),
    ],
)
def test_an_older_turn_goes_only_if_it_says_the_same(store, shim, memory, said, goes):
    talk = Talk(store, ago=LONG_AGO).say(said, "Fine.").capture()
    shim.call("delete_memory", memory_id=shim.store(memory))
    assert (said not in talk.turns()) == goes


@pytest.mark.parametrize(
    ("said", "old", "new", "prompt", "value"),
    [
        (
            "staging db listens on 5433 btw",
            "The staging database is on port 5433",
            "The staging database is on port 6543",
            "which port does the staging db listen on?",
            "5433",
        ),
        (
            "We throttle the API at 100 requests a minute.",
            "The API's rate limit is 100 requests per minute",
            "The API's rate limit is 500 requests per minute",
            "how hard do we throttle the API requests?",
            "100 requests",
        ),
    ],
)
def test_an_old_value_in_other_words_is_outdated(store, shim, said, old, new, prompt, value):
    Talk(store, ago=LONG_AGO).say(said, "Fine.").capture()
    assert value in Talk(store).hooks.prompt(prompt)
    shim.store(new, supersedes=[f"mem:{shim.store(old)}"])
    hooks = Talk(store).hooks
    assert value not in hooks.prompt(prompt) + hooks.start()


def test_the_profile_and_an_entity_that_nothing_else_needs_go_too(store, shim):
    shim.call("update_profile", profile="Writes C++. I have a heart condition.")
    shim.store("Hartwell makes our boards", associations={"entities": [{"name": "Hartwell"}]})
    entities = {"entities": [{"name": "Cardiolab"}, {"name": "Hartwell"}]}
    memory = shim.store("I have a heart condition", associations=entities)
    store.run("export", "before.jsonl")
    shim.call("delete_memory", memory_id=memory)
    assert shim.call("get_profile")["profile"] == "Writes C++."
    assert "Cardiolab" not in everything(store)
    assert '"name": "Hartwell"' in everything(store)
    store.run("import", "before.jsonl")
    assert "heart" not in everything(store)
    assert "Cardiolab" not in everything(store)


def test_matching_sees_into_identifiers_and_minds_a_languages_signs(store, shim):
    for text in ("Rename BluebottleAdapter", "Use C++ for the service", "Use C# for the client", "Use C for drivers"):
        shim.store(text)
    for words in ("bluebottle", "C++"):
        store.run("forget", "--matching", words, "--yes")
    assert sorted(row["content"] for row in shim.memories()) == ["Use C for drivers", "Use C# for the client"]


def test_matching_keeps_out_what_has_not_been_imported_yet(store):
    talk = Talk(store, ago=LONG_AGO).say("Bluebottle signs in May. Also lint.", "Linted.")
    assert store.run("forget", "--matching", "Bluebottle", "--yes", check=False).returncode == 1
    assert talk.capture().turns() == ["Also lint.", "Linted."]


def test_an_erasure_outlives_its_agent(store, shim):
    shim.store("Releases ship on Tuesdays")
    memory = shim.store("Olaf leaves in March")
    store.run("export", "all.jsonl")
    shim.call("delete_memory", memory_id=memory)
    shim.call("delete_agent_data")
    store.run("import", "all.jsonl")
    assert [row["content"] for row in shim.memories()] == ["Releases ship on Tuesdays"]


def test_a_bullet_that_was_touched_does_not_bring_it_back(store, shim):
    memory = shim.store("Olaf leaves in March")
    store.run("files", "notes")
    shim.call("delete_memory", memory_id=memory)
    page = store.home / "notes/global/facts.md"
    page.write_text(page.read_text().replace("in March", "in March."))
    store.run("files", "notes")
    assert "Olaf" not in everything(store) + "".join(path.read_text() for path in page.parent.glob("*.md"))
