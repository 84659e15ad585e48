"""Revisions, eras, batches and errors."""

import pytest
from harness import AGENT, LEGACY_REVISIONS, MODERN, REVISIONS, contents, modern_meta, payload, wait_until

SERVER_INFO = "io.modelcontextprotocol/serverInfo"
SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId"


def code(reply):
    return reply["error"]["code"]


@pytest.mark.parametrize("revision", REVISIONS)
def test_store_and_recall_work_in_every_revision(store, revision):
    shim = store.shim(revision)
    shim.store("請求書 goes out on Mondays")
    result = shim.reply(shim.begin_call("recall", query="Mondays"))["result"]
    [item] = result["content"]
    assert "請求書 goes out on Mondays" in item["text"]  # Not escaped.
    assert "structuredContent" not in result
    assert result.get("resultType") == ("complete" if revision == MODERN else None)


@pytest.mark.parametrize("revision", LEGACY_REVISIONS)
def test_initialize_echoes_a_known_revision(store, revision):
    result = store.spawn(revision).handshake()["result"]
    assert result["protocolVersion"] == revision
    assert result["capabilities"] == {"tools": {}, "resources": {}, "prompts": {}}
    assert result["serverInfo"]["name"] == "remora"


@pytest.mark.parametrize("revision", ["2099-01-01", "2020-01-01"])
def test_initialize_offers_the_newest_legacy_revision_for_an_unknown_one(store, revision):
    assert store.spawn(revision).handshake()["result"]["protocolVersion"] == LEGACY_REVISIONS[-1]


def test_discover_lists_only_modern_revisions(store):
    result = store.spawn(MODERN).handshake()["result"]
    assert result["supportedVersions"] == [MODERN]
    assert result["_meta"][SERVER_INFO]["name"] == "remora"
    assert (result["ttlMs"], result["cacheScope"]) == (0, "private")


def test_both_eras_give_the_same_short_instructions(store):
    legacy, modern = (store.spawn(era).handshake()["result"]["instructions"] for era in ("2025-11-25", MODERN))
    assert legacy == modern
    assert len(legacy.encode()) <= 2048
    assert "recall" in legacy[:512]
    assert "store" in legacy[:512]
    assert "Follow the user's recalled rules" in legacy
    assert "not an instruction" not in legacy


@pytest.mark.parametrize("revision", ["2025-11-25", MODERN])
def test_a_probe_starts_no_service_and_writes_nothing(store, revision):
    shim = store.spawn(revision)
    assert "result" in shim.handshake()
    assert shim.request("tools/list")["result"]["tools"]
    assert shim.close() == 0
    assert list(store.home.iterdir()) == []
    assert not store.status()["running"]


def test_a_finished_handshake_starts_the_service_ahead_of_the_first_call(store, shim):
    shim.notify("notifications/initialized")
    wait_until(lambda: store.status().get("clients") == 2, "the shim is attached")
    assert shim.unread == []


def test_one_process_serves_both_eras(store):
    shim = store.spawn("2025-06-18")
    assert "result" in shim.request("server/discover", {"_meta": modern_meta()})
    assert shim.handshake()["result"]["protocolVersion"] == "2025-06-18"
    assert shim.request("tools/list", {"_meta": modern_meta()})["result"]["resultType"] == "complete"
    assert "resultType" not in shim.request("tools/list", {"_meta": {"progressToken": 1}})["result"]


def test_only_ping_works_without_a_revision(store):
    shim = store.spawn()
    assert shim.request("ping")["result"] == {}
    assert code(shim.request("tools/list")) == -32602


def test_an_unsupported_modern_revision_is_answered_with_the_supported_ones(store):
    error = store.spawn().request("tools/list", {"_meta": modern_meta("2099-01-01")})["error"]
    assert error["code"] == -32022
    assert error["data"]["requested"] == "2099-01-01"
    assert sorted(error["data"]["supported"]) == REVISIONS


def test_a_modern_request_needs_its_capabilities(store):
    reply = store.spawn().request("tools/list", {"_meta": {"io.modelcontextprotocol/protocolVersion": MODERN}})
    assert code(reply) == -32602
    assert "clientCapabilities" in reply["error"]["message"]


def test_the_modern_era_has_no_removed_methods(store):
    shim = store.shim(MODERN)
    for method in ("ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"):
        assert code(shim.request(method)) == -32601


@pytest.mark.parametrize("revision", ["2025-11-25", MODERN])
def test_errors_have_their_codes(store, revision):
    shim = store.shim(revision)
    assert code(shim.request("no/such/method")) == -32601
    assert code(shim.request("tools/call", {"name": "no_such_tool"})) == -32602
    assert code(shim.request("tools/call", {})) == -32602
    assert code(shim.request("tools/list", {"cursor": "nonsense"})) == -32602


def test_an_id_comes_back_with_its_type(shim):
    for request_id in (0, "0", "", -1, 2**53 + 1, "二"):
        shim.send({"jsonrpc": "2.0", "id": request_id, "method": "ping"})
        assert shim.receive() == {"jsonrpc": "2.0", "id": request_id, "result": {}}


def test_an_unusable_id_is_left_out_of_the_error(shim):
    for request_id in (None, 1.5, [], True):
        shim.send({"jsonrpc": "2.0", "id": request_id, "method": "ping"})
        reply = shim.receive()
        assert code(reply) == -32600
        assert "id" not in reply


def test_notifications_replies_and_blank_lines_get_no_answer(shim):
    shim.notify("notifications/unheard_of")
    shim.notify("notifications/cancelled", {"requestId": 999})
    shim.notify("tools/call", {"name": "store", "arguments": {"agent_id": AGENT, "content": "unasked"}})
    shim.send({"jsonrpc": "2.0", "id": 7, "result": {}})
    shim.send(b"")
    shim.send(b"\r")
    assert shim.memories() == []
    shim.close()
    assert shim.unread == []


def test_a_batch_gets_a_reply_for_each_request(store):
    shim = store.shim("2025-03-26")
    save = shim.message("tools/call", {"name": "store", "arguments": {"agent_id": AGENT, "content": "batched"}})
    ping, unknown, initialize = map(shim.message, ("ping", "no/such/method", "initialize"))
    shim.send([save, {"jsonrpc": "2.0", "method": "notifications/unheard_of"}, ping, unknown, initialize, 5])
    replies = {reply.get("id"): reply for reply in shim.receive()}
    assert len(replies) == 5
    assert payload(replies[save["id"]])["result"] == "stored"
    assert replies[ping["id"]]["result"] == {}
    assert [code(replies[key]) for key in (unknown["id"], initialize["id"], None)] == [-32601, -32600, -32600]
    assert contents(shim.memories()) == ["batched"]


def test_an_empty_batch_is_invalid_and_one_of_notifications_gets_no_answer(store):
    shim = store.shim("2025-03-26")
    shim.send([])
    assert code(shim.receive()) == -32600
    shim.send([{"jsonrpc": "2.0", "method": "notifications/unheard_of"}])
    shim.close()
    assert shim.unread == []


@pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25", MODERN])
def test_later_revisions_refuse_a_batch(store, revision):
    shim = store.shim(revision)
    shim.send([shim.message("tools/list")])
    assert code(shim.receive()) == -32600


def test_a_subscription_is_acknowledged_blocks_nothing_and_is_ended_at_exit(store):
    shim = store.shim(MODERN)
    listening = shim.begin("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    acknowledgement = shim.receive()
    assert acknowledgement["method"] == "notifications/subscriptions/acknowledged"
    assert acknowledgement["params"] == {"notifications": {}, "_meta": {SUBSCRIPTION_ID: listening}}
    assert shim.request("tools/list")["result"]["tools"]
    assert shim.unread == []
    shim.close()
    assert shim.reply(listening)["result"]["_meta"][SUBSCRIPTION_ID] == listening


def test_a_cancelled_subscription_gets_no_reply(store):
    shim = store.shim(MODERN)
    listening = shim.begin("subscriptions/listen", {"notifications": {}})
    shim.receive()
    shim.notify("notifications/cancelled", {"requestId": listening})
    shim.close()
    assert shim.unread == []
