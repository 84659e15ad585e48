"""`remora forget`: what is erased is gone from every view and every file, and stays gone."""

import json

import pytest
from harness import contents, wait_until, write_jsonl
from harness.terminal import on_terminal

WORD = "quixotic-zephyr"
RULE = f"Never touch the {WORD} folder."


def forget(store, *arguments):
    return store.run_json("forget", *arguments, "--yes")


def assert_gone(store, shim, word=WORD):
    views = [store.run("export").stdout, shim.call("brief", project_id="north"), shim.recall(word, deep=True)]
    views += [shim.memories(tier="all", status="all"), shim.episodes()]
    assert word not in json.dumps(views)
    wait_until(lambda: not store.files_holding(word), "the text has left the files")


def converse(store, name, *turns, folder="north"):
    """Imports a Claude Code transcript, whose turns are the user's and the assistant's in turn."""
    (store.home / folder).mkdir(exist_ok=True)
    lines = [
        {
            "type": (role := ["user", "assistant"][i % 2]),
            "uuid": f"{name}-{i}",
            "parentUuid": f"{name}-{i - 1}" if i else None,
            "sessionId": name,
            "cwd": str(store.home / folder),
            "timestamp": f"2025-03-01T09:{i:02}:00.000Z",
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }
        for i, text in enumerate(turns)
    ]
    # Under a new name each time, so that it is read from its start.
    store.run("import", write_jsonl(store.home / f"{name}-{len(list(store.home.glob('*.jsonl')))}.jsonl", lines))


def turns(shim, conversation):
    return contents(reversed(shim.memories(conversation=conversation)))


def test_a_memory_goes_with_its_history_links_and_undo_rows(store, embedder, shim):
    shim.store("A bystander")
    links = {"entities": [{"name": "Vault"}]}
    number = shim.store(f"First {WORD}", pinned=True, tags=[WORD], files=[f"{WORD}.cc"], associations=links)
    shim.call("update_memory", memory_id=number, content=f"Second {WORD}")
    run = store.run_json("edit", str(number), "--text", f"Third {WORD}")["run"]
    episode = shim.call("archive_episode", summary=f"A day of {WORD}")["episode_id"]
    assert WORD in json.dumps(shim.call("brief"))
    assert store.files_holding(WORD)
    assert store.sql("SELECT count(*) FROM mentions") == [(1,)]

    assert forget(store, str(number), f"ep:{episode}")["counts"] == {"memory": 1, "episode": 1, "entity": 1}
    assert store.files_holding(WORD) == []  # Already when the command returns.
    assert store.run("undo", str(run), check=False).returncode == 1
    assert shim.failure("get_history", ref=f"mem:{number}")
    assert store.sql("SELECT count(*) FROM mentions") == [(0,)]
    assert_gone(store, shim)
    assert shim.recall("bystander") == ["A bystander"]


def test_erasing_a_successor_leaves_no_trace_in_its_predecessors_history(store, shim):
    old = shim.store("The code is plain")
    forget(store, str(shim.store(f"The code is {WORD}", supersedes=[f"mem:{old}"])))
    assert contents(shim.call("get_history", ref=f"mem:{old}")["history"]) == ["The code is plain"]
    assert_gone(store, shim)


def test_unknown_refs_are_reported_and_the_others_erased(store, shim):
    shim.store("Mine")
    shim.store("Another agent's", agent_id="other")
    done = store.run("forget", "1", "2", "mem:99", "--yes", check=False)
    assert done.returncode == 1
    assert "Not found: mem:2, mem:99" in done.stdout
    assert "Erased 1 memory" in done.stdout
    assert contents(shim.memories(agent_id="")) == ["Another agent's"]
    again = store.run("forget", "1", "--yes", check=False)
    assert (again.returncode, again.stderr) == (1, "remora: nothing was erased: mem:1 not found\n")


def test_it_shows_what_will_go_and_asks(store, shim):
    shim.store("Releases ship on Tuesdays")
    assert "Tuesdays" in store.run("forget", "1", "--dry-run", "--yes").stdout
    piped = store.run("forget", "1", stdin="y\n", check=False)
    assert piped.returncode == 1
    assert "--yes" in piped.stderr
    for answer in ("\n", "no\n", "\x04"):
        status, said = on_terminal(store, "forget", "1", typed=answer)
        assert status == 1
        assert said.index("Tuesdays") < said.index("Erase 1 memory for good?")
    assert len(shim.memories()) == 1
    assert on_terminal(store, "forget", "1", typed="Y\n")[0] == 0
    assert shim.memories() == []


def test_locked_memories_go_only_on_request(store, shim):
    shim.store("Locked", lock=True, project_id="north")
    shim.store("Loose", project_id="north")
    assert "--include-locked" in store.run("forget", "-p", "north", "--yes", check=False).stderr
    assert len(shim.memories()) == 2
    assert forget(store, "-p", "north", "--include-locked")["counts"] == {"memory": 2}


@pytest.mark.parametrize(
    "arguments",
    [[], ["1", "-p", "north"], ["-p", ""], ["-p", "."], ["-p", "*"], ["--conversation", ""], ["one"]],
    ids=["nothing", "two ways", "empty project", "nothing in this project", "star", "empty conversation", "no ref"],
)
def test_an_unclear_request_erases_nothing(store, shim, arguments):
    shim.store("Global")
    shim.store("Northern", project_id="north")
    assert store.run("forget", *arguments, "--yes", check=False).returncode == 1
    assert len(shim.memories()) == 2


def test_a_project_goes_whole_and_alone(store, shim):
    old = shim.store(f"Old {WORD}", project_id="north", associations={"entities": [{"name": f"Team {WORD}"}]})
    shim.store(f"New {WORD}", project_id="north", supersedes=[f"mem:{old}"])
    shim.store(f"Expired {WORD}", project_id="north", expires_at="2001-01-01")
    shim.call("archive_episode", summary=f"A day of {WORD}", project_id="north")
    shim.store("Global")
    shim.store("Southern", project_id="north/south")
    shim.store("Another agent's", project_id="north", agent_id="other")
    trial = store.run_json("forget", "-p", "north", "--dry-run")
    assert trial["counts"] == forget(store, "-p", "north")["counts"] == {"memory": 3, "episode": 1}
    assert_gone(store, shim)
    assert contents(shim.memories(agent_id="")) == ["Another agent's", "Southern", "Global"]


# Captured conversations.


def test_a_turn_goes_with_its_candidate_and_its_place_in_the_digest(store, shim):
    said = [RULE, "Understood.", "Now mend the importer", "It is mended."]
    converse(store, "monday", *said)
    [digest] = shim.episodes()
    assert WORD in digest["summary"]
    assert any(WORD in text for text in contents(shim.memories(tier="candidate")))
    assert "[turn] Now mend" in store.run("recall", "mend the importer").stdout
    first = shim.memories(conversation="monday")[-1]["id"]
    assert "monday" in store.run("show", str(first)).stdout

    assert forget(store, str(first))["counts"] == {"turn": 1, "candidate": 1}
    assert_gone(store, shim)
    converse(store, "monday", *said, "Thanks, and now the exporter")
    assert turns(shim, "monday") == [*said[1:], "Thanks, and now the exporter"]
    assert_gone(store, shim)


def test_a_conversation_goes_and_a_backfill_does_not_bring_it_back(store, shim):
    converse(store, "monday", RULE, f"I will leave {WORD} alone.")
    converse(store, "tuesday", "Mend the importer", "It is mended.")
    assert forget(store, "--conversation", "monday")["counts"] == {"turn": 2, "candidate": 1, "digest": 1}
    assert_gone(store, shim)
    store.stop()
    converse(store, "monday", RULE, f"I will leave {WORD} alone.")
    assert_gone(store, shim)
    assert turns(shim, "tuesday") == ["Mend the importer", "It is mended."]
    assert len(shim.episodes()) == 1


def test_a_projects_conversations_stay_gone_even_those_that_were_never_imported(store, shim):
    converse(store, "monday", RULE, "Understood.")
    converse(store, "elsewhere", "Mend the importer", "It is mended.", folder="south")
    store.run("forget", "-p", ".", "--yes", workspace=store.home / "north")
    converse(store, "monday", RULE, "Understood.")
    converse(store, "sunday", f"What is {WORD}?", "A folder.")
    assert_gone(store, shim)
    assert len(turns(shim, "elsewhere")) == 2


def test_a_digest_stays_gone(store, shim):
    converse(store, "monday", "Mend the importer", "It is mended.")
    forget(store, f"ep:{shim.episodes()[0]['id']}")
    converse(store, "monday", "Mend the importer", "It is mended.")
    assert shim.episodes() == []
    assert len(turns(shim, "monday")) == 2
