"""Which lessons a briefing and a prompt are given, and what they never are."""

import re

import pytest

LONG_AGO = "2025-01-01T00:00:00Z"
PARTS = ["invoice", "refund", "search", "login", "catalogue", "shipping", "tax", "coupon", "review", "warehouse"]


def items(text):
    return re.findall(r"^ *- (.*) \(.*\)$", text, re.M)


@pytest.mark.usefixtures("either_way")
def test_when_brings_a_lesson_that_shares_no_word_with_the_prompt(store, keep, editor):
    lesson = "Amounts are whole cents."
    keep(lesson, "decision", when="adding a price or fee field; representing currency")
    keep("The cache is keyed by path.", "warning", when="renaming a file; stale results")
    assert items(editor().prompt("add a fee field to the booking")) == [lesson]
    assert editor().prompt("make the sidebar collapse on small screens") == ""
    assert store.shim().call("recall", query="add a fee field")["messages"][-1]["content"] == lesson


def test_a_changed_when_is_matched_by_its_meaning(store, local_model, keep, editor):
    ref = keep("Use the ledger helper.", when="drawing icons")
    prompt = "give customers their money back"
    assert editor().prompt(prompt) == ""
    store.shim().call("update_memory", memory_id=int(ref[4:]), when="refunding a customer; returning a payment")
    assert "ledger" in editor().prompt(prompt)


def test_an_identifier_or_a_file_calls_for_its_lesson_in_a_long_prompt(local_model, keep, editor):
    keep("Restart the worker, which has leaked its pool.", "fact", when="PG_TOO_MANY_CLIENTS")
    keep("It is generated; change the template.", "warning", when="editing routes", files=["web/route_table.ts"])
    chatter = "I was polishing the onboarding copy for the spring campaign with marketing when"
    assert "leaked" in editor().prompt(f"{chatter} PG_TOO_MANY_CLIENTS popped up")
    assert "generated" in editor().prompt(f"{chatter} I opened route_table.ts")


def test_a_prompt_gets_few_lessons_and_later_ones_do_not_dig_up_the_rest(keep, editor):
    for part in PARTS:
        keep(f"Flush the {part} queue first.", when="deploying the release")
    conversation = editor()
    given = [len(items(conversation.prompt("deploy the release and flush each queue"))) for _ in range(4)]
    assert given == [3, 3, 0, 0]


@pytest.mark.usefixtures("either_way")
def test_the_briefing_has_standing_rules_and_then_what_past_prompts_called_for(say, keep, editor):
    wanted = "Add an entry to the changelog with each feature."
    keep(wanted, "preference", when="committing a feature", timestamp=LONG_AGO)
    for part in PARTS * 3:
        keep(f"The {part} service has a trap.", "warning", when=f"changing the {part} service", timestamp=LONG_AGO)
        keep(f"Sign each {part} request.", "decision", when=f"calling the {part} service")
    keep("Answer in British English.")
    say("commit the feature", "Committed.")
    briefed = items(editor(brief_tokens=250).start())
    assert briefed[:2] == ["Answer in British English.", wanted]
    assert len(briefed) < 10


def test_no_rule_is_cut_and_the_user_is_told_of_those_that_do_not_fit(keep, editor):
    long = "Rebuild the index after a migration, " + "and check each of the shards in turn, " * 12
    rules = [f"Name the {part} tables of region {n} in the plural, with a prefix." for part in PARTS for n in range(6)]
    rules[-1] = long + "Never do this when the replica lags."
    for rule in rules:
        keep(rule)
    conversation = editor()
    briefing = conversation.start()
    briefed = items(briefing)
    assert rules[-1] in briefed
    assert set(briefed) < set(rules)
    assert len(briefed) > 15
    left_out = len(rules) - len(briefed)
    assert f"{left_out} of them standing rules" in briefing
    assert f"{left_out} standing rules do not fit" in conversation.notices[0]
    assert items(editor().prompt("rebuild the index after the migration")) == [rules[-1]]


def test_a_rule_too_long_for_the_briefing_does_not_keep_the_others_out(keep, editor):
    keep("Never edit vendor/.")
    keep("Follow each of these steps. " * 300)
    assert items(editor().start()) == ["Never edit vendor/."]


@pytest.mark.usefixtures("either_way")
def test_a_superseded_command_gives_the_current_one(say, keep, editor):
    say("how do we deploy the shop?", "Deploy the shop with ./ship.sh production.", ago=60)
    old = keep("Deploy the shop with ./ship.sh production.", "fact")
    keep("Releases go out with make release.", "fact", supersedes=[old])
    assert items(editor().prompt("how did we deploy the shop last time?")) == ["Releases go out with make release."]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "prompt", ["commit this and open a PR", "thanks, open a PR", "yes, do it", "run the tests again"]
)
def test_a_routine_prompt_does_not_find_its_twin(say, editor, prompt):
    say("thanks, open a PR", "Opened the PR for commit 4f2a9c1.", "run the tests again", "All 12 tests pass again.")
    assert editor().prompt(prompt) == ""


@pytest.mark.usefixtures("either_way")
def test_a_turn_comes_only_for_a_prompt_that_points_back_or_has_a_rare_term(say, editor):
    for part in PARTS:
        say(f"the {part} export is slow", f"The {part} export is slow because it lacks an index.")
    say("the nightly job dies with ENOSPC_INODES", "The thumbnails used up the inodes, so I pruned them.")
    assert editor().prompt("ok, but this export is slow") == ""
    assert "lacks an index" in editor().prompt("last time the export was slow, what was it?")
    assert "pruned them" in editor().prompt("ENOSPC_INODES on the runner")


def test_narration_and_a_reply_that_was_objected_to_are_never_given(store, say, editor):
    say("the KIOSK_PIN check is flaky", "I raised the KIOSK_PIN timeout to a minute.", "no, that's wrong")
    say("look into it", "Now let me check where LABEL_DPI is set:")
    conversation = editor()
    given = conversation.prompt("what did we do about the KIOSK_PIN timeout?") + conversation.prompt(
        "where is LABEL_DPI set?"
    )
    assert given == ""
    assert "raised" not in "".join(episode["summary"] for episode in store.shim().call("list_episodes")["episodes"])


@pytest.mark.usefixtures("either_way")
def test_of_a_pasted_log_only_the_errors_are_searched_for(keep, editor):
    keep("The runner image is provisioned on Sundays.", "fact", when="runner image provisioner; checkout action")
    keep("Regenerate it with the pinned version.", "fact", when="lockfile is out of date")
    chatter = [f"2026-03-02T10:00:{n:02}Z Runner image provisioner ran the checkout action {n}" for n in range(30)]
    log = [*chatter, "2026-03-02T10:01:00Z ERROR the lockfile is out of date", *chatter]
    assert items(editor().prompt("\n".join(["fix this", *log]))) == ["Regenerate it with the pinned version."]


def test_a_subagent_gets_the_rules_that_have_a_when_since_it_has_no_prompts(keep, editor):
    keep("Log with logger.debug.", when="adding logging")
    keep("Jobs go through Postgres.", "decision", when="adding a job")
    assert items(editor().send("SubagentStart", agent_id="helper")) == ["Log with logger.debug."]


def test_a_request_that_was_made_before_gets_what_came_of_it(local_model, say, editor):
    for part in PARTS:
        say(f"regenerate the {part} fixtures from production", f"Ran make fixtures PART={part}, which needs the VPN.")
    assert items(editor().prompt("regenerate the coupon fixtures from production data")) == [
        "regenerate the coupon fixtures from production",
        "Ran make fixtures PART=coupon, which needs the VPN.",
    ]
