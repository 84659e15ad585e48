"""`remora import --history` on VS Code's own chat store, whose chats are documents or logs of changes to one."""

import copy
import json
import re
from datetime import UTC, datetime

import pytest
from harness.capture import START, append, dialogue, digests, new_id, projects, repository, said, save, turns

USER = ".config/Code/User"
WHOLE, SET, PUSH, DELETE = range(4)
PENDING, COMPLETE = {"value": 0}, {"value": 1}


def markdown(words):
    return {"value": words, "supportThemeIcons": False, "supportHtml": False}


def uri(path):
    return {"$mid": 1, "scheme": "file", "path": path}


class Chat:
    """`write` saves it in its `form`: "json" as a whole, or "jsonl" by adding what has changed to the log."""

    def __init__(self, storage, form, folder="chatSessions"):
        self.id = new_id()
        self.storage = storage
        self.path = storage / folder / f"{self.id}.{form}"
        self.time = int(START.timestamp()) * 1000
        self.requests = []
        self.document = {"version": 3, "creationDate": self.time, "sessionId": self.id, "requests": self.requests}
        self._written = None

    def request(self, words, *response, **fields):
        self.time += 1000
        self.requests.append(
            {
                "requestId": f"request_{new_id()}",
                "timestamp": self.time,
                "message": {"text": words, "parts": [{"kind": "text", "text": words}]},
                "response": [markdown(part) if isinstance(part, str) else part for part in response],
                "responseId": f"response_{new_id()}",
                "result": {"metadata": {"sessionId": self.id}},
                "modelState": COMPLETE,
                **fields,
            }
        )
        return self.requests[-1]

    def exchange(self, *names):
        for name in names:
            self.request(f"Ask {name}", f"Answer {name}")
        return self

    def write(self):
        if self.path.suffix == ".json":
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text(json.dumps(self.document, indent=2))
            return self
        if self._written is None:
            self._written = {"version": 3, "creationDate": self.document["creationDate"], "sessionId": self.id}
            save(self.path, [{"kind": WHOLE, "v": {**self._written, "requests": []}}])
        append(self.path, changes(self._written, self.document, []))
        self._written = copy.deepcopy(self.document)
        return self

    def transcribe(self):
        """Writes the extension's transcript of the chat afresh, under new ids, as it does after pruning one."""
        lines = [("session.start", self.document["creationDate"], {"sessionId": self.id, "producer": "copilot-agent"})]
        for request in self.requests:
            time, reply = request["timestamp"], "".join(part["value"] for part in request["response"])
            lines += [
                ("user.message", time + 40, {"content": request["message"]["text"], "attachments": []}),
                ("assistant.turn_start", time + 50, {"turnId": "0"}),
                ("assistant.message", time + 500, {"messageId": new_id(), "content": reply, "toolRequests": []}),
                ("assistant.turn_end", time + 510, {"turnId": "0"}),
            ]
        records = [
            {
                "type": kind,
                "data": data,
                "id": new_id(),
                "timestamp": datetime.fromtimestamp(ms / 1000, UTC).isoformat(),
            }
            for kind, ms, data in lines
        ]
        return save(self.storage / f"GitHub.copilot-chat/transcripts/{self.id}.jsonl", records)


def changes(old, new, path):
    """The lines of the log that turn one object into another."""
    lines = [{"kind": DELETE, "k": [*path, key]} for key in old if key not in new]
    for key, value in new.items():
        before, place = old.get(key), [*path, key]
        if key in ("requests", "response"):
            before, kept = before or [], 0
            for was, now in zip(before, value, strict=False):
                if key == "requests" and was["requestId"] == now["requestId"]:
                    lines += changes(was, now, [*place, kept])
                elif was != now:
                    break
                kept += 1
            push = ({"v": value[kept:]} if value[kept:] else {}) | ({"i": kept} if before[kept:] else {})
            lines += [{"kind": PUSH, "k": place, **push}] if push else []
        elif value != before:
            lines.append({"kind": SET, "k": place, "v": value})
    return lines


def workspace(store, name="1f", folder="file:///nowhere/bakery", user=USER):
    storage = store.home / user / "workspaceStorage" / name
    save(storage / "workspace.json", [{"folder": folder}])
    return storage


@pytest.fixture(params=["json", "jsonl"])
def form(request):
    return request.param


@pytest.fixture
def chat(store, form):
    return Chat(workspace(store), form)


only_the_log = pytest.mark.parametrize("form", ["jsonl"])


def history(store, *arguments, **settings):
    return store.run_json("import", "--history", *arguments, **settings)


def exchanges(*names):
    return [f"{role} {name}" for name in names for role in ("Ask", "Answer")]


def test_a_chat_keeps_its_id_title_and_times(store, chat):
    chat.request("Why is the crust pale?", "It needs more steam.")
    chat.document["customTitle"] = "Oven trouble"
    chat.write()
    rehearsal = history(store, "--dry-run")
    assert said(store) == []
    assert history(store) == {**rehearsal, "dry_run": False}
    assert dialogue(store) == [("user", "Why is the crust pale?"), ("assistant", "It needs more steam.")]
    first, _ = turns(store, conversation=chat.id)
    assert first["source"]["id"] == "vscode"
    assert first["timestamp"].startswith(f"{START:%Y-%m-%dT%H:%M}")
    [digest] = digests(store)
    assert "Oven trouble" in digest


def test_a_second_import_adds_only_what_is_new(store, chat):
    chat.exchange("one").write()
    assert history(store)["imported_turns"] == 2
    assert history(store)["imported_turns"] == 0
    chat.exchange("one", "two").write()
    assert history(store)["imported_turns"] == 4
    assert said(store) == exchanges("one", "one", "two")
    assert len(digests(store)) == 1


def test_a_reply_that_was_streaming_is_stored_whole_and_once(store, chat):
    request = chat.request("Which flour?", "Take the", modelState=PENDING)
    chat.write()
    history(store)
    request |= {"response": [markdown("Take the rye.")], "modelState": COMPLETE}
    chat.write()
    history(store)
    assert said(store) == ["Which flour?", "Take the rye."]


def test_cancelled_replies_and_those_of_old_versions_are_stored(store, chat):
    chat.request("Ask one", "Answer one", modelState={"value": 2})
    del chat.request("Ask two", "Answer two", isCanceled=False)["modelState"]
    chat.write()
    history(store)
    assert said(store) == exchanges("one", "two")


@pytest.mark.parametrize("imports", ["at the end", "before the undo", "at each step"])
def test_undone_turns_are_erased(store, chat, imports):
    chat.exchange("one", "mistaken", "also mistaken").write()
    if imports != "at the end":
        history(store)
    for request in chat.requests[1:]:
        request["shouldBeRemovedOnSend"] = {"requestId": request["requestId"]}
    chat.write()
    if imports == "at each step":
        history(store)
        assert said(store) == exchanges("one")
    del chat.requests[1:]
    chat.exchange("two", "three").write()
    history(store)
    assert said(store) == exchanges("one", "two", "three")
    assert "mistaken" not in str(digests(store))


def test_turns_come_back_with_a_redo(store, chat):
    chat.exchange("one", "two").write()
    history(store)
    chat.requests[1]["shouldBeRemovedOnSend"] = {"requestId": chat.requests[1]["requestId"]}
    chat.write()
    history(store)
    del chat.requests[1]["shouldBeRemovedOnSend"]
    chat.write()
    history(store)
    assert said(store) == exchanges("one", "two")


@pytest.mark.parametrize(("place", "left"), [(0, ["two", "three"]), (1, ["one", "three"]), (2, ["one", "two"])])
def test_one_request_can_be_removed(store, chat, place, left):
    chat.exchange("one", "two", "three").write()
    history(store)
    del chat.requests[place]
    chat.write()
    history(store)
    assert said(store) == exchanges(*left)


def test_only_the_conversation_is_stored(store, chat):
    tool = {"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "invocationMessage": markdown("NOISE")}
    chat.request(
        "Why is the crust pale?",
        {"kind": "mcpServersStarting", "didStartServerIds": []},
        {"kind": "thinking", "value": "NOISE"},
        {"kind": "thinking", "value": ["NOISE"]},
        {"kind": "progressMessage", "content": markdown("NOISE")},
        {**tool, "resultDetails": {"input": "NOISE", "output": [{"value": "NOISE"}]}},
        {
            **tool,
            "toolId": "runSubagent",
            "toolSpecificData": {"kind": "subagent", "prompt": "NOISE", "result": "NOISE"},
        },
        {"kind": "hook", "hookType": "Stop", "systemMessage": "NOISE"},
        "It needs more steam.",
        variableData={"variables": [{"name": "NOISE", "value": "NOISE"}]},
        result={"metadata": {"sessionId": chat.id, "renderedUserMessage": [{"text": "NOISE"}]}},
    )
    chat.request("NOISE", "The build has passed.", isSystemInitiated=True)
    chat.request('@agent Continue: "NOISE"', "Going on.", confirmation="Continue")
    chat.request("NOISE", "Welcome.", requestHiddenFromTranscript=True)
    chat.request("NOISE", "NOISE", hiddenFromTranscript=True)
    chat.request("NOISE", "NOISE", isHidden=True)
    chat.request("NOISE")
    chat.document |= {"inputState": {"inputText": "NOISE"}, "pendingRequests": [{"request": chat.requests.pop()}]}
    chat.write()
    assert "unknown" not in history(store)["skipped"]
    replies = ["It needs more steam.", "The build has passed.", "Going on.", "Welcome."]
    assert dialogue(store) == [("user", "Why is the crust pale?"), *(("assistant", words) for words in replies)]
    assert store.files_holding("NOISE") == []


def test_references_stay_in_their_sentence(store, chat):
    def reference(target, **fields):
        return {"kind": "inlineReference", "inlineReference": target, **fields}

    place = {"uri": uri("/nowhere/bakery/oven.cc"), "range": {"startLineNumber": 3}}
    references = [
        reference(uri("/nowhere/bakery/rye.md")),
        reference(place),
        reference({"name": "Preheat", "kind": 11, "location": place}),
        reference(uri("/nowhere/bakery/a.md"), name="the notes"),
    ]
    chat.request("Where?", "See ", references[0], ", ", references[1], ", ", references[2], " and ", references[3], ".")
    chat.write()
    history(store)
    assert [words.replace("`", "") for words in said(store)] == [
        "Where?",
        "See rye.md, oven.cc, Preheat and the notes.",
    ]


def test_answers_to_questions_are_the_users(store, chat):
    def carousel(answer, **fields):
        questions = [{"id": "q", "type": "singleSelect", "title": "Which oven?"}]
        return {"kind": "questionCarousel", "questions": questions, "data": {"q": answer}, "isUsed": True, **fields}

    answers = [
        {"selectedValue": "The deck oven"},
        {"selectedValues": [], "freeformValue": "The wood oven"},
        "The grill",
    ]
    chat.request("Bake it", *map(carousel, answers), carousel("NOISE", autoReply=True), "Baking.")
    chat.write()
    history(store)
    typed = " ".join(words for role, words in dialogue(store) if role == "user")
    assert re.findall("deck|wood|grill|NOISE", typed) == ["deck", "wood", "grill"]


def test_edited_files_reach_the_digest(store, chat):
    rye = uri("/nowhere/bakery/rye.md")
    chat.request(
        "Update the recipes",
        {"kind": "codeblockUri", "uri": uri("/nowhere/bakery/barley.md")},
        "\n```\n",
        {"kind": "undoStop", "id": new_id()},
        {"kind": "codeblockUri", "uri": rye, "isEdit": True},
        {"kind": "textEditGroup", "uri": rye, "edits": [[{"text": "NOISE", "range": {}}]], "done": True},
        "\n```\n",
        {"kind": "notebookEditGroup", "uri": uri("/nowhere/bakery/spelt.ipynb"), "edits": []},
        "Updated.",
    )
    chat.write()
    history(store)
    [digest] = digests(store)
    assert [name in digest for name in ("rye.md", "spelt.ipynb", "barley.md")] == [True, True, False]
    assert said(store) == ["Update the recipes", "Updated."]


def test_the_project_comes_from_the_folder_and_excluded_ones_stay_out(store, form):
    folders = {"my work/café": "shop/api", "clients/acme": "acme/SECRET", "blog": "me/blog"}
    for number, (name, remote) in enumerate(folders.items()):
        chat = Chat(workspace(store, str(number), repository(store.home / name, remote).as_uri()), form)
        chat.request(remote)
        chat.write()
    history(store, capture_exclude="~/clients")
    assert projects(store) == {"shop/api": "example.org/shop/api", "me/blog": "example.org/me/blog"}
    assert store.files_holding("SECRET") == []


def test_chats_are_found_without_a_folder_and_in_other_editions(store, form):
    Chat(store.home / USER / "globalStorage", form, "emptyWindowChatSessions").exchange("empty").write()
    Chat(store.home / USER / "workspaceStorage/no-workspace", form).exchange("older").write()
    Chat(workspace(store, user=".config/Code - Insiders/User"), form).exchange("insiders").write()
    Chat(workspace(store), form).write()  # Nothing was asked in it.
    assert history(store)["errors"] == []
    assert sorted(said(store)) == sorted(exchanges("empty", "older", "insiders"))
    assert "" not in projects(store).values()  # None is global.
    assert len(digests(store)) == 3


@only_the_log
def test_a_log_that_was_folded_into_one_line_adds_only_what_is_new(store, chat):
    chat.exchange("one").write().exchange("two").write()
    history(store)
    save(chat.path, [{"kind": WHOLE, "v": chat.exchange("three").document}])
    assert history(store)["imported_turns"] == 2
    assert said(store) == exchanges("one", "two", "three")


@only_the_log
def test_a_document_left_beside_its_log_changes_nothing(store, chat):
    stale = json.dumps(chat.exchange("one", "mistaken").document)
    chat.requests.pop()
    chat.exchange("two").write()
    chat.path.with_suffix(".json").write_text(stale)
    history(store)
    assert said(store) == exchanges("one", "two")


@only_the_log
def test_a_damaged_line_is_named_and_the_rest_goes_on(store, chat):
    chat.exchange("one").write()
    append(chat.path, ['{"kind":1,"k":["inputState","inputTe'])
    number = len(chat.path.read_text().splitlines())
    chat.exchange("two").write()
    done = store.run("import", "--history", check=False)
    assert re.search(rf"{chat.path.name}\D+{number}\b|line {number}\b.*{chat.path.name}", done.stdout + done.stderr)
    assert said(store) == exchanges("one", "two")


@only_the_log
def test_changes_that_lead_nowhere_cost_no_turn(store, chat):
    chat.exchange("one").write()
    nowhere = [
        {"kind": SET, "k": [], "v": 1},
        {"kind": SET, "k": ["requests", 4_000_000_000, "message"], "v": {"text": "NOISE"}},
        {"kind": SET, "k": ["requests", -1], "v": {}},
        {"kind": SET, "k": ["version", "major"], "v": 1},
        {"kind": PUSH, "k": ["requests", 7, "response"], "v": [markdown("NOISE")]},
        {"kind": PUSH, "k": ["requests", 0, "response"], "i": 4_000_000_000},
        {"kind": DELETE, "k": ["absent", "too"]},
        {"kind": 9, "k": ["requests"]},
    ]
    append(chat.path, nowhere)
    chat.exchange("two").write()
    history(store, check=False)
    assert said(store) == exchanges("one", "two")


def test_a_half_written_file_erases_nothing_and_is_read_when_it_is_whole(store, chat):
    chat.exchange("one").write()
    history(store)
    whole = chat.exchange("two").write().path.read_bytes()
    chat.path.write_bytes(whole[: whole.index(b"Ask two")])
    Chat(chat.storage, "json").exchange("other").write()
    done = store.run("import", "--history", check=False)
    assert chat.path.name in done.stdout + done.stderr
    assert said(store) == exchanges("one", "other")
    chat.path.write_bytes(whole)
    history(store)
    assert said(store, conversation=chat.id) == exchanges("one", "two")


@pytest.mark.parametrize("first", ["both", "chat", "transcript"])
def test_a_chat_that_has_a_transcript_too_is_stored_once(store, chat, first):
    chat.exchange("one", "one")
    if first != "transcript":
        chat.write()
    if first != "chat":
        chat.transcribe()
    history(store)
    chat.exchange("two").write().transcribe()
    history(store)
    assert said(store) == exchanges("one", "one", "two")
    assert len(digests(store)) == 1


def test_a_chat_that_outlives_its_transcript_is_stored_once(store, chat):
    transcript = chat.exchange("one").write().transcribe()
    history(store)
    transcript.unlink()
    chat.exchange("two").write()
    history(store)
    assert said(store) == exchanges("one", "two")


@only_the_log
def test_a_transcript_replayed_under_new_ids_is_stored_once(store, chat):
    transcript = chat.exchange("one", "one").transcribe()
    history(store)
    transcript.unlink()
    for request in chat.requests:  # A replay takes its times from the chat.
        request["timestamp"] -= 40
    chat.exchange("two").transcribe()
    assert history(store)["imported_turns"] == 2
    assert said(store) == exchanges("one", "one", "two")


def test_a_chat_that_was_copied_to_another_workspace_is_stored_once(store, chat):
    original = chat.exchange("one").write().path.read_bytes()
    history(store)
    chat.path = workspace(store, "2e") / "chatSessions" / chat.path.name
    chat.path.parent.mkdir()
    chat.path.write_bytes(original)
    chat.exchange("two").write()
    history(store)
    assert said(store) == exchanges("one", "two")


def test_a_reply_that_the_two_records_spell_differently_is_one_and_stays_erased(store, chat):
    request = chat.request("Where?", "In [vault.py](vault.py), SECRET.")
    chat.transcribe()
    history(store)
    store.run("forget", f"mem:{turns(store)[1]['id']}", "--yes")
    reference = {"kind": "inlineReference", "inlineReference": uri("/vault.py")}
    request["response"] = [markdown("In "), reference, markdown(", SECRET.")]
    chat.write()
    history(store)
    assert said(store) == ["Where?"]


@pytest.mark.parametrize("captured_before", [False, True])
def test_the_chat_says_what_was_undone_though_the_transcript_has_it(store, chat, captured_before):
    transcript = chat.exchange("one", "mistaken").transcribe()
    if captured_before:
        history(store)
    chat.requests.pop()
    chat.write()
    transcript.touch()
    history(store)
    assert said(store) == exchanges("one")


def test_a_request_of_an_unknown_shape_removes_nothing(store, chat):
    chat.exchange("one").write()
    history(store)
    chat.requests[0]["message"] = {"words": "Ask one"}
    chat.write()
    assert history(store)["skipped"]["unknown"] == 1
    assert said(store) == exchanges("one")


def test_exclusions_hold_for_remote_and_multi_root_windows(store, form):
    blog, client = repository(store.home / "blog", "me/blog"), repository(store.home / "clients/acme", "acme/site")
    remote = Chat(workspace(store, "1", f"vscode-remote://wsl%2BUbuntu{client}"), form)
    remote.exchange("SECRET").write()
    for name, folders in (("SECRET", ["blog", "clients/acme"]), ("mine", ["blog"])):
        listing = json.dumps({"folders": [{"path": folder} for folder in folders]})
        file = save(blog.parent / f"{name}.code-workspace", ["// A comment", listing])
        storage = workspace(store, name)
        save(storage / "workspace.json", [{"workspace": file.as_uri()}])
        Chat(storage, form).exchange(name).write()
    history(store, capture_exclude="~/clients")
    assert projects(store) == dict.fromkeys(exchanges("mine"), "example.org/me/blog")
