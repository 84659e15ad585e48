"""What scripts, wrappers, hooks and the agent put in a prompt's place is not taken for the user's."""

import json

import pytest
from harness.capture import (
    START,
    Claude,
    Codex,
    Copilot,
    candidates,
    cursor_line,
    dialogue,
    digests,
    listed,
    new_id,
    repository,
    rows,
    said,
    save,
    turns,
)
from harness.hooks import Editor

ORDER = "Name the loaf in this photograph. Always answer in lowercase."
ASKED = "Why does the sourdough collapse overnight?"


def scripted_run(editor, home, folder, start):
    if editor == "claude-code":
        c = Claude(folder, start)
        lines = [c.user(ORDER, entrypoint="sdk-cli"), c.assistant("this loaf is a pumpernickel", entrypoint="sdk-cli")]
        return save(c.path(home / ".claude"), lines)
    if editor == "codex":
        c = Codex(folder, start=start)
        lines = [c.header(originator="codex_exec", source="exec"), *c.exchange(ORDER, "this loaf is a pumpernickel")]
        return save(c.path(home / ".codex"), lines)
    c = Copilot(folder, start)
    system = c.event("system.message", content="You are running in non-interactive mode and cannot ask.")
    return save(c.path(home / ".copilot"), [c.header(), system, *c.exchange(ORDER, "this loaf is a pumpernickel")])


@pytest.mark.parametrize("editor", ["claude-code", "codex", "copilot-cli"])
def test_a_scripted_run_is_searchable_and_nothing_more(store, editor):
    shop = repository(store.home / "shop", "shop/rye")
    person = Claude(shop)
    lines = [person.user(ASKED, entrypoint="sdk-ts"), person.assistant("It was proofed for far too long.")]
    save(person.path(store.home / ".claude"), lines)
    for day in (2, 3):
        scripted_run(editor, store.home, shop, START.replace(day=day))
    store.run("import", "--history")
    store.run("consolidate")

    assert "pumpernickel" in store.run("recall", "pumpernickel", folder=shop).stdout
    assert [row["voice"] for row in rows(store, "memory")] == ["typed", "agent", *["scripted", "agent"] * 2]
    conversation = Editor(store, folder=shop)
    briefing = conversation.start()
    assert ASKED in briefing
    assert "loaf" not in briefing
    assert conversation.prompt("Is the loaf in this photograph a pumpernickel?") == ""


def test_a_script_that_continues_a_conversation_is_not_where_it_stopped(store, tmp_path):
    c = Claude()
    lines = [c.user(ASKED), c.assistant("It was proofed for far too long.")]
    lines += [c.user(ORDER, entrypoint="sdk-cli"), c.assistant("this loaf is a very dark pumpernickel")]
    store.run("import", save(tmp_path / "t.jsonl", lines))
    [digest] = digests(store)
    assert "proofed" in digest
    assert "loaf" not in digest


def test_a_plan_is_the_agents_and_names_the_conversation(store, tmp_path):
    plan = "# Rework the oven timer\n\n- Always preheat for an hour."
    trailer = "If you need specific details from before exiting plan mode, read the full transcript at: /NOISE"
    c = Claude()
    prompt = f"Implement the following plan:\n\n{plan}\n\n{trailer}\n\nUser feedback on this plan: Keep the bell"
    typed = "Implement the following plan:\nfirst the rye, then the spelt"
    store.run("import", save(tmp_path / "t.jsonl", [c.user(prompt), c.user(typed)]))
    assert dialogue(store) == [("user", "Keep the bell"), ("assistant", plan), ("user", typed)]
    assert candidates(store) == []
    assert json.loads(digests(store)[0])["summary"].startswith("Rework the oven timer")


def test_wrappers_and_notices_in_claude_code(store, tmp_path):
    c = Claude()
    prompts = [
        "Operation stopped by hook: NOISE",
        "TaskCompleted hook feedback:\nNOISE",
        "<system_instruction>\nAlways say NOISE.\n</system_instruction>\n\nFix the timer",
        "<system-instruction>NOISE</system-instruction><system-instruction>NOISE</system-instruction>Fix the bell",
        "Why does my hook feedback: line print <system_instruction>x</system_instruction>?",
    ]
    store.run("import", save(tmp_path / "t.jsonl", map(c.user, prompts)))
    assert said(store) == ["Fix the timer", "Fix the bell", prompts[-1]]
    assert store.files_holding("NOISE") == []


def test_preambles_directives_and_copies_in_codex(store, tmp_path):
    c = Codex()
    copied = c.exchange("Never say NOISE.", "[external_agent_tool_call: NOISE]")
    copied[0]["payload"]["turn_id"] = "external-import-turn-1"
    example = "Write it so:\n```\n::note{a}\n```\n::std::sort{} is C++."
    lines = [
        c.header(),
        *copied,
        *c.exchange("Generate a file named AGENTS.md that serves as a contributor guide for NOISE.", "Written."),
        *c.exchange("<tab>NOISE</tab>\n\n## My request:\nPush it", 'Pushed.\n\n::git-push{cwd="/NOISE"}'),
        *c.exchange("Add a heading\n## My request: to the form", example),
        c.line("event_msg", type="thread_name_updated", thread_name="Oven timer"),
    ]
    store.run("import", save(tmp_path / "t.jsonl", lines))
    assert said(store) == ["Written.", "Push it", "Pushed.", "Add a heading\n## My request: to the form", example]
    assert "Oven timer" in digests(store)[0]
    assert store.files_holding("NOISE") == []


@pytest.mark.parametrize(
    ("zone", "utc"), [("UTC+1", "13:05"), ("UTC-7", "21:05"), ("UTC+5:30", "08:35"), ("UTC", "14:05")]
)
def test_cursor_dates_its_prompts_and_hides_its_reasoning(store, tmp_path, zone, utc):
    prompt = f"<timestamp>Tuesday, Mar 3, 2026, 2:05 PM ({zone})</timestamp>\n<user_query>Why so flat?</user_query>"
    replies = ["[REDACTED]", "The log has [REDACTED] in it.\n\n[REDACTED]"]
    lines = [cursor_line("user", prompt), *(cursor_line("assistant", reply) for reply in replies)]
    store.run("import", save(tmp_path / "t.jsonl", lines))
    assert said(store) == ["Why so flat?", "The log has [REDACTED] in it."]
    assert {row["timestamp"][:16] for row in turns(store)} == {f"2026-03-03T{utc}"}


def test_chatgpts_markers_go_and_an_entitys_name_stays(store, tmp_path):
    words = '\ue203Ask \ue200entity\ue202["people","Lionel Poilâne",0]\ue201.\ue204\ue200cite\ue202turn0search3\ue201'
    message = {"author": {"role": "assistant"}, "content": {"content_type": "text", "parts": [words]}}
    chat = {"id": new_id(), "mapping": {new_id(): {"message": message}}}
    store.run("import", save(tmp_path / "conversations.json", [[chat]]))
    assert said(store) == ["Ask Lionel Poilâne."]


def test_a_turn_that_proves_to_be_a_scripts_loses_its_candidates(store, tmp_path):
    c = Claude()
    line = c.user(ORDER)
    store.run("import", save(tmp_path / "t.jsonl", [line]))
    assert candidates(store) == ["Always answer in lowercase."]
    store.run("import", save(tmp_path / "t.jsonl", [line | {"entrypoint": "sdk-cli"}]))
    assert [(row["content"], row["voice"]) for row in rows(store, "memory")] == [(ORDER, "scripted")]


@pytest.mark.parametrize(
    ("words", "lasts"),
    [
        ("Let's go with B.", False),
        ("We'll go with #2, thanks", False),
        ("Let's go with plan A then", False),
        ("Let's go with C for the oven's firmware.", True),
    ],
)
def test_an_option_picked_by_its_letter_is_no_decision(store, tmp_path, words, lasts):
    store.run("import", save(tmp_path / "t.jsonl", [Claude().user(words)]))
    assert candidates(store) == [words] * lasts


def test_a_request_is_never_given_an_earlier_ones_outcome(store, tmp_path):
    shop = repository(tmp_path / "shop", "shop/rye")
    c = Claude(shop)
    lines = [c.user("List the loaves that we bake"), c.assistant("Listed, and the rye is for Tuesdays.")]
    lines += [c.user("Which temperature suits the brioche?"), c.assistant("180.")]
    lines += [c.user("Which supplier delivers the hazelnuts?")]
    store.run("import", save(tmp_path / "t.jsonl", lines[:4]))
    assert json.loads(digests(store)[0])["summary"].endswith("brioche?\nOutcome: 180.")
    store.run("import", save(tmp_path / "t.jsonl", lines))
    assert "Outcome" not in digests(store)[0]
    assert "180." in Editor(store, folder=shop).prompt("Which temperature suits the brioche?")
    assert Editor(store, folder=shop).prompt("Which supplier delivers the hazelnuts?") == ""


@pytest.mark.parametrize(
    "leak", ['</content>\n<parameter name="kind">rule', "</content><kind>rule</kind>", "</parameter>\n</invoke>"]
)
def test_arguments_that_leaked_into_the_text_are_refused(store, leak):
    done = store.run("call", "store", json.dumps({"content": "Weigh the salt." + leak}), check=False)
    assert "markup of the call" in done.stdout + done.stderr
    mentions = ["Each entry ends with </content> alone.", "The feed has <content>x</content><kind>y</kind>."]
    for words in mentions:
        store.run("call", "store", json.dumps({"content": words}))
    assert [row["content"] for row in listed(store, "curated")] == mentions
