"""`remora-mcp --http`: MCP on Streamable HTTP."""

import asyncio
import base64
import contextlib
import json

import httpx2
import pytest
from harness import AGENT, LEGACY_REVISIONS, MODERN, PATIENCE, REVISIONS, contents, modern_meta, wait_until
from harness.remote import GATEWAY, INDEX, TOKEN, HttpClient, token_of, write_acl
from harness.server import http_get
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

FACT = "Releases ship on Tuesdays, 火曜日"


@pytest.fixture
def start(store, serve):
    """Starts a gateway, which starts its service, and gives a client of it."""
    return lambda **settings: HttpClient(serve(store, *GATEWAY, **{"auth_token": TOKEN, **settings}).url)


@pytest.fixture
def client(start):
    return start()


def as_(client, token=TOKEN, **options):
    """Another client of the same gateway."""
    return HttpClient(client.url.geturl(), token, **options)


def fault_of(response):
    return response.status, response.messages[-1]["error"]["code"]


# The protocol.


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", MODERN)])
def test_the_sdk_stores_through_the_gateway_and_a_stdio_shim_recalls(store, client, mode, revision):
    async def converse():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=PATIENCE, trust_env=False)
        async with http, Client(streamable_http_client(client.url.geturl(), http_client=http), mode=mode) as sdk:
            assert sdk.protocol_version == revision
            assert "recall" in sdk.instructions
            assert {"store", "recall"} <= {tool.name for tool in (await sdk.list_tools()).tools}
            rule = {"agent_id": AGENT, "content": FACT, "kind": "rule", "project_id": ""}
            stored = await sdk.call_tool("store", rule)
            assert json.loads(stored.content[0].text)["result"] == "stored"
            assert FACT in (await sdk.read_resource("remora://briefing")).contents[0].text

    asyncio.run(converse())
    assert store.shim().recall("when do releases ship?") == [FACT]


def test_no_omission_carries_one_projects_rules_into_another(client):
    tools = {tool["name"]: tool["inputSchema"] for tool in client.request("tools/list")["result"]["tools"]}
    assert {name for name, schema in tools.items() if "project_id" in schema.get("required", [])} == {
        "archive_episode",
        "declare_associations",
        "store",
    }
    for traits in ({"kind": "rule"}, {"pinned": True}):
        assert "project_id is required" in client.refusal("store", content="Always use tabs", **traits)
    rules = {"": "Sign the tags", "api": "Always use tabs", "web": "Always use spaces"}
    for project, rule in rules.items():
        client.store(rule, kind="rule", project_id=project)

    def briefed(**scope):
        briefing = client.call("brief", **scope)["briefing"]
        return [project for project, rule in rules.items() if rule in briefing]

    assert [briefed(), briefed(project_id="api"), briefed(project_id="*")] == [[""], ["", "api"], ["", "api", "web"]]


def test_every_revision_is_served_without_a_session(store, client):
    tools = {tool["name"] for tool in store.shim().request("tools/list")["result"]["tools"]} - {"open_dashboard"}
    for revision in REVISIONS:
        caller = as_(client, revision=revision)
        caller.store(f"Stored in {revision}")  # No handshake has to come first.
        result = caller.handshake()["result"]
        assert revision in result.get("supportedVersions", [result.get("protocolVersion")])
        listing = caller.http(caller.message("tools/list"))
        assert listing.getheader("Mcp-Session-Id") is None
        assert {tool["name"] for tool in listing.messages[0]["result"]["tools"]} == tools
    assert len(client.memories()) == len(REVISIONS)


def test_a_legacy_client_gets_events_or_json_at_either_path(client):
    ping = client.message("ping")
    for path in ("/mcp", "/"):
        for accept, kind in [
            ("application/json, text/event-stream", "text/event-stream"),
            ("text/event-stream", "text/event-stream"),
            ("application/json", "application/json"),
            (None, "application/json"),
        ]:
            response = client.http(ping, path=path, accept=accept)
            assert response.getheader("Content-Type") == kind
            assert response.messages == [{"jsonrpc": "2.0", "id": ping["id"], "result": {}}]


def test_what_is_no_request_gets_its_http_status(client):
    for message in ({"method": "notifications/initialized"}, {"id": 1, "result": {}}):
        response = client.http({"jsonrpc": "2.0", **message})
        assert (response.status, response.text) == (202, "")
    assert [client.http(method=method).status for method in ("GET", "DELETE")] == [405, 405]
    assert client.http(client.message("ping"), path="/other").status == 404
    assert client.status(accept="text/html") == 406
    assert client.status(content_type="text/plain") == 415
    assert client.status(content_type="application/json; charset=utf-8", mcp_session_id="stale") == 200
    for body in (b"", b"{", b"\xff", b"[" * 10_000):
        assert fault_of(client.http(body)) in [(400, -32700), (400, -32600)], body[:9]
    assert fault_of(client.http({"jsonrpc": "2.0", "id": 1})) == (400, -32600)


def test_the_legacy_revision_comes_from_the_header(client):
    assert client.status(mcp_protocol_version="1999-01-01") == 400
    assert fault_of(client.http(client.message("no/such"))) == (200, -32601)
    batch = [client.message("ping"), client.message("ping")]
    for revision in [None, *LEGACY_REVISIONS]:
        response = client.http(batch, mcp_protocol_version=revision)
        if revision in (None, "2025-03-26"):
            assert {reply["id"] for reply in response.messages[0]} == {request["id"] for request in batch}
        else:
            assert fault_of(response) == (400, -32600)


def test_a_modern_request_must_agree_with_its_headers(client):
    modern = as_(client, revision=MODERN)
    request = modern.message("tools/call", {"name": "store", "arguments": {"agent_id": AGENT, "content": FACT}})
    for header, other in [("mcp_protocol_version", "2025-11-25"), ("mcp_method", "ping"), ("mcp_name", "recall")]:
        for value in (None, other):
            assert fault_of(modern.http(request, **{header: value})) == (400, -32020), (header, value)
    assert client.memories() == []
    assert modern.http(request, mcp_name=f"=?base64?{base64.b64encode(b'store').decode()}?=").status == 200
    assert contents(client.memories()) == [FACT]


def test_modern_errors_have_their_http_status(client):
    modern = as_(client, revision=MODERN)
    assert fault_of(modern.http(modern.message("ping"))) == (404, -32601)
    assert fault_of(modern.http(modern.message("tools/call", {"name": "no_such"}))) == (200, -32602)
    assert fault_of(modern.http(modern.message("tools/list", {"_meta": {}}))) == (400, -32602)
    future = modern.message("tools/list", {"_meta": modern_meta("2099-01-01")})
    assert fault_of(modern.http(future, mcp_protocol_version="2099-01-01")) == (400, -32022)


def test_a_subscription_is_acknowledged_and_ended(client):
    modern = as_(client, revision=MODERN)
    request = modern.message("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    acknowledged, end = modern.http(request).messages
    assert (acknowledged["method"], end["id"]) == ("notifications/subscriptions/acknowledged", request["id"])


# Who may call.


def test_cpersonas_settings_start_it(store, serve):
    (store.home / "cpersona").write_text(
        "#!/bin/sh\nCPERSONA_TRANSPORT=streamable-http CPERSONA_HTTP_HOST=127.0.0.1 CPERSONA_HTTP_PORT=0 "
        "CPERSONA_AUTH_TOKEN=from-cpersona exec remora-mcp\n"
    )
    client = HttpClient(serve(store, "/bin/sh", "cpersona").url, "from-cpersona")
    client.store(FACT)
    assert as_(client).status() == 401


def test_a_request_needs_the_token(client):
    for authorization in [
        None,
        "Bearer",
        f"Bearer {TOKEN[:-1]}",
        f"Bearer {TOKEN}x",
        f"Basic {TOKEN}",
        TOKEN,
        "Bearer é",
    ]:
        for method in ("POST", "GET", "DELETE"):
            response = client.http(client.message("ping"), method, f"/mcp?token={TOKEN}", authorization=authorization)
            assert (response.status, response.messages) == (401, [{"error": "unauthorized"}]), authorization
            assert response.getheader("WWW-Authenticate") == "Bearer"
    assert client.status(authorization=f"bearer {TOKEN}") == 200


def test_only_listed_origins_may_call(start, client):
    for origin in ("https://claude.ai", "https://www.claude.ai"):
        preflight = as_(client, None).http(method="OPTIONS", origin=origin)
        assert preflight.status in (200, 204)
        assert preflight.getheader("Access-Control-Allow-Methods") == "GET, POST, DELETE, OPTIONS"
        needed = {"authorization", "content-type", "mcp-session-id", "mcp-protocol-version", "last-event-id"}
        allowed = set(preflight.getheader("Access-Control-Allow-Headers").lower().split(", "))
        assert needed | {"mcp-method", "mcp-name"} <= allowed
        for response in (client.http(client.message("ping"), origin=origin), as_(client, None).http(origin=origin)):
            assert response.getheader("Access-Control-Allow-Origin") == origin
            assert "Mcp-Session-Id" in response.getheader("Access-Control-Expose-Headers")
    for origin in ("https://claude.ai.example", "http://claude.ai", "null", ""):
        response = client.http(client.message("ping"), origin=origin)
        assert (response.status, response.getheader("Access-Control-Allow-Origin")) == (403, None), origin
    other = start(http_allowed_origins="https://a.example,https://b.example")
    assert [other.status(origin=origin) for origin in ("https://b.example", "https://claude.ai")] == [200, 403]


@pytest.fixture(params=["local", "remote"])
def guarded(request, store, serve, make_store):
    """The client "ann" of a gateway whose service has an ACL file: on its socket, or on the network."""
    acl = write_acl(store, ann={AGENT: "read-write"}, bob={"bob": "read-write"}, root={"*": "read-write"})
    if request.param == "local":
        gateway = serve(store, *GATEWAY, acl_file=acl, auth_token=TOKEN)
    else:
        index = serve(store, *INDEX, acl_file=acl, allow_plaintext=True)
        gateway = serve(make_store("front"), *GATEWAY, address=index.address, allow_plaintext=True, auth_token=TOKEN)
    return HttpClient(gateway.url, token_of("ann"))


def test_the_service_decides_by_the_callers_token(guarded):
    ref = f"mem:{guarded.store(FACT, kind='rule', project_id='')}"
    assert '"ann"' in json.dumps(guarded.call("get_history", ref=ref))
    bob = as_(guarded, token_of("bob"))
    denial = bob.outcome("recall", query="releases")
    assert (denial["error"], denial["client_id"], denial["agent_id"]) == ("permission_denied", "bob", AGENT)
    for method, params in [("resources/read", {"uri": "remora://briefing"}), ("prompts/get", {"name": "brief"})]:
        assert "Tuesdays" in str(guarded.request(method, params))
        assert "error" in bob.request(method, params)
    assert [as_(guarded, token).status() for token in (TOKEN, None)] == [401, 401]


def test_a_pause_without_a_key_binds_its_token_and_no_other(store, guarded):
    """W14."""
    root = as_(guarded, token_of("root"))
    root.call("pause_persistence")
    assert as_(guarded, token_of("root")).call("store", content="Skipped")["persisted"] is False
    root.store("With a key", session_key="other")
    guarded.store("Ann's")
    store.shim().store("The owner's")
    assert root.call("resume_persistence")["was_active"]
    root.store("Resumed")
    assert contents(root.memories()) == ["Resumed", "The owner's", "Ann's", "With a key"]


# The gateway's machine.


def test_import_and_export_are_off_without_an_export_folder(store, client):
    client.store(FACT)
    store.run("export", "owners.jsonl")
    assert "EXPORT_DIR" in client.failure("export_memories", output_path=str(store.home / "out.jsonl"))
    assert "EXPORT_DIR" in client.failure("import_memories", input_path="owners.jsonl", target_agent_id="copy")
    assert not (store.home / "out.jsonl").exists()
    assert client.memories(agent_id="copy") == []


def test_import_and_export_stay_inside_the_export_folder(store, start):
    folder = store.home / "exports"
    folder.mkdir()
    (folder / "link").symlink_to(store.home)
    client = start(export_dir=folder)
    client.store(FACT)
    assert client.call("export_memories", output_path="a/mine.jsonl")["path"] == str(folder / "a/mine.jsonl")
    assert client.call("import_memories", input_path="a/mine.jsonl", target_agent_id="copy")["imported_memories"] == 1
    store.run("export", "owners.jsonl")
    for outside in (store.home, "..", "~", "link", "../exports-2"):
        assert "inside" in client.failure("export_memories", output_path=f"{outside}/out.jsonl")
        assert "inside" in client.failure("import_memories", input_path=f"{outside}/owners.jsonl")
    assert not list(store.home.glob("out.jsonl")) + list(store.home.glob("exports-2"))


def test_a_caller_gets_neither_the_owners_dashboard_nor_their_persona(store, client):
    try:
        assert "unknown tool" in client.reply(client.begin_call("open_dashboard"))["error"]["message"]
        assert not list(store.home.glob(".remora/dashboard/*.url"))
    finally:
        store.run("ui", "--stop")
    (store.home / ".remora/profiles/default").mkdir(parents=True)
    (store.home / ".remora/profiles/default/personality.md").write_text("Speak like a pirate")
    assert "pirate" in store.shim().call("brief")["briefing"]
    assert "pirate" not in client.call("brief")["briefing"]


# Limits.


def ping_of(size):
    return b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'.ljust(size)


def status_of_head(client, length):
    """The answer to a request whose body is announced, and never sent."""
    return client.http(b"", content_length=str(length)).status


def test_a_large_body_is_refused_before_it_is_sent(client):
    assert client.http(ping_of(4 << 20)).status == 200
    assert status_of_head(client, (4 << 20) + 1) == 413
    assert status_of_head(as_(client, None), 1000) == 401


def test_a_large_head_is_refused(client):
    assert [client.status(padding="x" * size) for size in (20_000, 40_000)] == [200, 431]


def test_the_body_limit_holds_for_chunks_too(start):
    client = start(http_max_body_bytes=1000)
    assert [client.http(iter([ping_of(500), b" " * more])).status for more in (500, 501)] == [200, 413]


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_a_lenient_body_limit_still_has_a_ceiling(store, start, mode):
    client = start(http_max_body_bytes=1000, http_body_limit_mode=mode)
    assert client.http(ping_of(1001)).status == 200
    assert ("HTTP_MAX_BODY_BYTES" in store.log()) == (mode == "warn")
    assert status_of_head(client, (16 << 20) + 1) == 413


def test_a_connection_over_the_limit_is_told_to_retry(start):
    client = start(max_connections=1)
    with contextlib.closing(client.connect()) as held:
        for _ in range(2):
            held.request("POST", "/mcp", ping_of(0), client.headers())
            assert b'"result"' in held.getresponse().read()
            response = client.http(ping_of(0))
            assert (response.status, response.getheader("Retry-After")) == (503, "1")
    wait_until(lambda: client.status() == 200, "the connection's place is free")


def test_the_rate_limit_is_for_each_client(store, start):
    busy = as_(start(acl_file=write_acl(store, busy={}, calm={}), rate_limit_per_second=2), token_of("busy"))
    refusal = next(response for response in (busy.http(ping_of(0)) for _ in range(100)) if response.status != 200)
    assert (refusal.status, refusal.getheader("Retry-After")) == (429, "1")
    assert as_(busy, token_of("calm")).status() == 200
    wait_until(lambda: busy.status() == 200, "the client may call again")


# Its life.


def test_it_outlives_its_local_service(store, client):
    client.store(FACT)
    store.service().kill()
    assert client.recall("releases") == [FACT]


def test_it_is_ready_while_its_index_answers_and_it_is_not_draining(store, serve, make_store):
    index = serve(store, *INDEX, auth_token=TOKEN, allow_plaintext=True)
    front = make_store("front")
    staying, leaving = (
        serve(front, *GATEWAY, address=index.address, allow_plaintext=True, drain_seconds=seconds)
        for seconds in (0, PATIENCE)
    )

    def readiness(gateway):
        return http_get(gateway.url.replace("/mcp", "/readyz"))[0]

    assert readiness(staying) == readiness(leaving) == 200
    leaving.process.terminate()
    wait_until(lambda: readiness(leaving) == 503, "it reports that it is going")
    HttpClient(leaving.url).store(FACT)
    index.kill()
    assert readiness(staying) == 503
    assert staying.terminate() == 0
