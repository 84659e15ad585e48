"""`remora import --history` on OpenCode's database, in the forms of versions 1 and 2."""

import contextlib
import json
import subprocess

import pytest
from harness import BIN, PATIENCE
from harness.capture import START, dialogue, digests, listed, projects, repository, said, text, turns
from harness.opencode import Database

DATA = ".local/share/opencode"


def only_in(number):
    return pytest.mark.parametrize("version", [number])


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def open_database(version):
    with contextlib.ExitStack() as opened:
        yield lambda path: opened.enter_context(contextlib.closing(Database(path, version)))


@pytest.fixture
def database(store, open_database):
    return open_database(store.home / DATA / "opencode.db")


def history(store, *arguments, **settings):
    return store.run_json("import", "--history", *arguments, **settings)


def exchanges(*names):
    return [f"{role} {name}" for name in names for role in ("Ask", "Answer")]


def test_a_session_keeps_its_id_title_and_times(store, database):
    session = database.session(title="Pale crust")
    session.user("Why is the crust pale?")
    session.assistant("It needs more steam.")
    rehearsal = history(store, "--dry-run")
    assert said(store) == []
    assert history(store) == {**rehearsal, "dry_run": False}
    assert dialogue(store) == [("user", "Why is the crust pale?"), ("assistant", "It needs more steam.")]
    first, _ = turns(store, conversation=session.id)
    assert first["source"]["id"] == "opencode"
    assert first["timestamp"].startswith(f"{START:%Y-%m-%dT%H:%M}")
    [digest] = digests(store)
    assert "Pale crust" in digest


def test_a_second_import_adds_only_what_is_new(store, database):
    session, other = database.session(), database.session()
    session.exchange("one")
    other.exchange("other")
    assert history(store)["imported_turns"] == 4
    assert history(store)["imported_turns"] == 0
    session.exchange("one")  # The same words are a new turn. The session's own row has not changed.
    database.session().exchange("new")
    assert history(store)["imported_turns"] == 4
    assert said(store, conversation=session.id) == exchanges("one", "one")
    assert (len(said(store)), len(digests(store))) == (8, 3)


def test_a_reply_that_was_streaming_is_stored_whole_and_once(store, database):
    session = database.session()
    session.user("Which flour?")
    reply = session.assistant("Take the", complete=False)
    history(store)
    session.finish(reply, "Take the rye.")
    history(store)
    assert said(store) == ["Which flour?", "Take the rye."]


def test_a_reply_that_never_ended_holds_up_nothing(store, database):
    session = database.session()
    session.user("Which flour?")
    session.assistant(complete=False)
    session.exchange("later")
    history(store)
    assert said(store) == ["Which flour?", *exchanges("later")]


@pytest.mark.parametrize("imports", ["at the end", "before the undo", "at each step"])
def test_undone_turns_are_erased(store, database, imports):
    session = database.session()
    session.exchange("one")
    mistake = session.exchange("mistaken")
    session.exchange("also mistaken")
    if imports != "at the end":
        history(store)
    session.update(revert={"messageID": mistake, "snapshot": "4b825d"})
    if imports == "at each step":
        history(store)
        assert said(store) == exchanges("one")
    session.remove_from(mistake)
    session.exchange("two")
    session.exchange("three")
    history(store)
    assert said(store) == exchanges("one", "two", "three")
    assert "mistaken" not in str(digests(store))


def test_turns_come_back_with_a_redo(store, database):
    session = database.session()
    session.exchange("one")
    second = session.exchange("two")
    history(store)
    session.update(revert={"messageID": second})
    history(store)
    session.update(revert=None)
    history(store)
    assert said(store) == exchanges("one", "two")


def test_the_first_prompt_can_be_undone(store, database):
    session = database.session()
    first = session.exchange("mistaken")
    history(store)
    session.remove_from(first)
    history(store)
    assert said(store) == []
    assert "mistaken" not in str(digests(store))


def test_only_the_conversation_is_stored(store, database, version):
    session = database.session()
    session.user("Why is the crust pale?")
    session.synthetic("NOISE")
    task = session.tool("task", {"prompt": "NOISE"}, "NOISE")
    session.assistant({"type": "reasoning", "text": "NOISE"}, session.tool("grep", {"pattern": "NOISE"}, "NOISE"), task)
    session.assistant(session.tool("read", {}, error="NOISE"), "It needs more steam.")
    session.compaction("NOISE")
    if version == 1:
        file = {"type": "file", "mime": "text/plain", "filename": "NOISE", "url": "data:text/plain,NOISE"}
        session.user({**text("NOISE"), "synthetic": True}, "Thanks", {**text("NOISE"), "ignored": True}, file)
        session.assistant({**text("NOISE"), "synthetic": True}, {"type": "snapshot", "snapshot": "NOISE"})
    else:
        session.user("Thanks")
        for kind in ("system", "skill", "shell", "agent-switched", "model-switched", "location-switched", "idle"):
            session.row(kind, text="NOISE")
    database.session(parent_id=session.id, title="NOISE").exchange("NOISE")
    database.sql("CREATE TABLE credential AS SELECT 'NOISE' AS value")
    assert "unknown" not in history(store)["skipped"]
    assert said(store) == ["Why is the crust pale?", "It needs more steam.", "Thanks"]
    assert store.files_holding("NOISE") == []


@only_in(2)
def test_a_new_kind_of_message_is_counted_as_unknown(store, database):
    session = database.session()
    session.row("hologram", text="NOISE")
    session.exchange("one")
    assert history(store)["skipped"]["unknown"] == 1
    assert said(store) == exchanges("one")


def test_answers_and_words_typed_while_declining_are_the_users(store, database):
    session = database.session()
    questions = [{"question": words, "header": "Oven", "options": []} for words in ("Which oven?", "Which rack?")]
    session.assistant(session.tool("question", {"questions": questions}, "NOISE", answers=[["The deck oven"], []]))
    session.assistant(session.declined("write", {session.file_argument: "wheat.md"}, "Leave the wheat recipe alone"))
    session.assistant(session.tool("edit", {}, error="The user rejected permission to use this specific tool call."))
    history(store)
    (_, answer), declined = [turn for turn in dialogue(store) if turn[0] == "user"]
    assert "The deck oven" in answer
    assert declined == ("user", "Leave the wheat recipe alone")
    assert "wheat.md" not in digests(store)[0]


@only_in(2)
def test_a_denial_by_a_rule_is_not_the_users_words(store, database):
    session = database.session()
    session.exchange("one")
    session.assistant(session.tool("edit", {}, error="Permission denied: edit", error_type="permission.rejected"))
    history(store)
    assert said(store) == exchanges("one")


def test_edited_files_reach_the_digest(store, database):
    session = database.session()
    file = session.file_argument
    patch = "*** Begin Patch\n*** Update File: emmer.md\n@@\n-a\n+b\n*** Add File: oat.md\n+c\n*** End Patch"
    session.user("Update the recipes")
    session.assistant(
        session.tool("read", {file: "/nowhere/bakery/barley.md"}),
        session.tool("edit", {file: "/nowhere/bakery/rye.md", "oldString": "a", "newString": "b"}),
        session.tool("write", {file: "spelt.md", "content": "b"}),
        session.tool(session.patch_tool, {"patchText": patch}),
    )
    session.assistant("Updated.")
    history(store)
    [digest] = digests(store)
    assert [name for name in ("barley", "rye", "spelt", "emmer", "oat") if f"{name}.md" not in digest] == ["barley"]


def test_the_project_comes_from_the_folder_and_excluded_ones_stay_out(store, database):
    shop = repository(store.home / "my work/café", "shop/api")
    (shop / "src").mkdir()
    database.session(shop / "src").user("in the shop")
    database.session(repository(store.home / "clients/acme", "acme/site"), title="SECRET").user("SECRET")
    database.session(repository(store.home / "blog", "me/blog")).user("on the blog")
    history(store, capture_exclude="~/clients")
    assert projects(store) == {"in the shop": "example.org/shop/api", "on the blog": "example.org/me/blog"}
    assert store.files_holding("SECRET") == []


def test_what_a_fork_copied_is_stored_once(store, database, version):
    original = database.session(title="Rye")
    asked, answered = database.now(), database.now()
    fork = database.session(title="Rye (fork #1)", **({"fork_session_id": original.id} if version == 2 else {}))
    for session in (original, fork):
        session.user("Ask one", time=asked)
        session.assistant("Answer one", time=answered)
    fork.exchange("two")
    history(store)
    assert sorted(said(store)) == sorted(exchanges("one", "two"))


@only_in(1)
@pytest.mark.parametrize("imported_before", [False, True])
def test_a_session_that_version_2_took_over_is_stored_once(store, database, imported_before):
    old = database.session()
    prompt, reply = old.user("Ask one", "and more"), old.assistant("Answer one")
    times = dict(database.sql("SELECT id, time_created FROM message UNION SELECT id, time_created FROM session"))
    database.session().exchange("left behind")
    if imported_before:
        history(store)
    database.install(2)
    new = database.session(id=old.id)
    new.update(time_created=times[old.id])
    new.user("Ask one", "and more", message_id=prompt, time=times[prompt])
    new.assistant("Answer one", message_id=reply, time=times[reply])
    new.exchange("two")
    history(store)
    assert said(store, conversation=old.id) == ["Ask one\n\nand more", "Answer one", *exchanges("two")]
    assert len(said(store)) == 6


@only_in(1)
def test_a_scripted_run_is_searchable_and_teaches_nothing(store, database):
    denied = [{"permission": name, "action": "deny", "pattern": "*"} for name in ("question", "plan_enter")]
    database.session(permission=denied).user("Never edit vendor/.")
    database.session().user("Never rebase the release branch.")
    history(store)
    assert len(said(store)) == 2
    assert [row["content"] for row in listed(store, "candidate")] == ["Never rebase the release branch."]


def test_a_damaged_row_is_named_and_the_rest_goes_on(store, database):
    session = database.session()
    session.exchange("one")
    damaged = session.user("Lost")
    session.damage(damaged)
    session.exchange("two")
    database.session(revert="{not JSON", permission="7").exchange("three")
    done = store.run("import", "--history", check=False)
    assert "opencode.db" in done.stdout + done.stderr
    assert damaged in done.stdout + done.stderr
    assert [words for words in said(store) if words != "Lost"] == exchanges("one", "two", "three")


def test_a_turn_outlives_damage_to_its_row(store, database):
    session = database.session()
    first = session.exchange("one")
    history(store)
    session.damage(first)
    session.exchange("two")
    history(store, check=False)
    assert said(store) == exchanges("one", "two")


def test_every_channel_is_read_and_a_file_that_is_no_database_is_named(store, open_database):
    (store.home / DATA).mkdir(parents=True)
    (store.home / DATA / "opencode-broken.db").write_bytes(b"nonsense" * 200)
    open_database(store.home / DATA / "opencode-local.db").session().exchange("one")
    [error] = history(store, check=False)["errors"]
    assert "opencode-broken.db" in error
    assert said(store) == exchanges("one")


@pytest.mark.parametrize(
    ("name", "value", "file"),
    [
        ("XDG_DATA_HOME", "{home}/my data?", "my data?/opencode/opencode.db"),
        ("OPENCODE_DB", "{home}/work.sqlite", "work.sqlite"),
        ("OPENCODE_DB", "work.sqlite", f"{DATA}/work.sqlite"),
    ],
)
def test_history_follows_opencodes_variables(store, open_database, name, value, file):
    open_database(store.home / file).session().exchange("one")
    environment = store.environment() | {name: value.format(home=store.home)}
    output = subprocess.check_output(
        [BIN / "remora", "--json", "import", "--history"], env=environment, timeout=PATIENCE
    )
    assert json.loads(output)["imported_turns"] == 2


def test_the_database_is_only_read_whether_opencode_is_writing_or_gone(store, database):
    session = database.session()
    session.exchange("one")
    database.sql("BEGIN IMMEDIATE")
    session.exchange("two")
    history(store)
    assert said(store) == exchanges("one")
    database.sql("COMMIT")
    database.close()
    before = database.path.read_bytes()
    history(store)
    assert said(store) == exchanges("one", "two")
    assert database.path.read_bytes() == before


@only_in(2)
def test_a_changed_format_removes_nothing(store, database):
    database.session().exchange("one")
    history(store)
    database.sql("UPDATE session_message SET type = 'new-' || type, time_updated = time_updated + 1")
    assert history(store)["skipped"]["unknown"] == 2
    assert said(store) == exchanges("one")
