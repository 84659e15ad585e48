"""The index on the network: who may listen, TLS, its clients, and its limits."""

import contextlib
import socket
import ssl

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from harness import AGENT, PATIENCE, contents, wait_until
from harness.certificates import Authority
from harness.dashboard import Dashboard, Endpoint
from harness.hooks import Editor
from harness.remote import GATEWAY, INDEX, TOKEN, HttpClient, token_of, write_acl

FACT = "The invoice exporter gives up after MAX_EXPORT_RETRIES attempts"


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("theirs"))


@pytest.fixture
def laptop(make_store):
    """A client's home, which must never get a store of its own."""
    home = make_store("laptop")
    yield home
    assert not home.database.exists()


@pytest.fixture
def reach(store, serve, ours):
    """The settings of a client of an index that has TLS and a token."""
    index = serve(store, *INDEX, auth_token=TOKEN, **ours.server())
    return {"address": index.address, "auth_token": TOKEN, **ours.trust()}


def why_not(store, program, *arguments, **settings):
    done = store.run(*arguments, program=program, check=False, **settings)
    assert done.returncode == 1, done
    return done.stderr


# Who may listen.


@pytest.mark.parametrize(
    ("server", "switch", "other"),
    [
        (INDEX, "allow_unauthenticated", "allow_unauthenticated_http"),
        (GATEWAY, "allow_unauthenticated_http", "allow_unauthenticated"),
    ],
)
def test_no_server_listens_without_authentication(store, ours, server, switch, other):
    for settings in [ours.server(), {"allow_plaintext": True, other: True}, {"auth_token": "", **ours.server()}]:
        assert f"{switch.upper()}=true" in why_not(store, *server, **settings)


def test_both_serve_anyone_when_told_to(store, serve, laptop):
    index = serve(store, *INDEX, allow_unauthenticated=True, allow_plaintext=True)
    laptop.shim(address=index.address).store(FACT)
    gateway = serve(store, *GATEWAY, allow_unauthenticated_http=True)
    assert HttpClient(gateway.url, token=None).recall("invoice exporter") == [FACT]


def test_that_switch_does_not_lift_a_token_or_an_acl(store, serve, laptop):
    for guard in [{"auth_token": TOKEN}, {"acl_file": write_acl(store)}]:
        index = serve(store, *INDEX, allow_unauthenticated=True, allow_plaintext=True, **guard)
        assert "unauthorized" in laptop.shim(address=index.address).failure("list_memories")
        gateway = serve(store, *GATEWAY, allow_unauthenticated_http=True, **guard)
        assert HttpClient(gateway.url, token=None).status() == 401
        assert gateway.terminate() == index.terminate() == 0


def test_a_gateway_does_not_inherit_the_openness_of_its_index(store, serve, laptop):
    index = serve(store, *INDEX, allow_unauthenticated=True, allow_plaintext=True)
    gateway = serve(laptop, *GATEWAY, address=index.address, allow_plaintext=True)
    assert [HttpClient(gateway.url, token).status() for token in (None, "anything")] == [401, 401]


def test_the_index_listens_without_tls_only_when_told_to(store):
    assert "ALLOW_PLAINTEXT=true" in why_not(store, *INDEX, auth_token=TOKEN)


@pytest.mark.parametrize("server", [INDEX, GATEWAY])
def test_a_faulty_certificate_is_named(store, ours, theirs, server):
    for fault, cause in [
        ({"tls_key_file": None}, "TLS_KEY_FILE"),
        ({"tls_key_file": theirs.server()["tls_key_file"]}, "TLS_KEY_FILE"),
        ({"tls_cert_file": store.home / "missing.pem"}, "TLS_CERT_FILE"),
    ]:
        assert cause in why_not(store, *server, auth_token=TOKEN, allow_plaintext=True, **ours.server() | fault)


def test_a_gateway_does_not_pretend_to_check_client_certificates(store, ours):
    settings = {"auth_token": TOKEN, "tls_client_ca_file": ours.file, **ours.server()}
    assert "TLS_CLIENT_CA_FILE" in why_not(store, *GATEWAY, **settings)


# TLS.


def test_a_client_needs_the_token_and_the_right_authority(laptop, reach, theirs):
    laptop.shim(**reach).store(FACT)
    for change, cause in [
        ({"auth_token": None}, "REMORA_AUTH_TOKEN"),
        ({"auth_token": TOKEN[:-1]}, "unauthorized"),
        (theirs.trust(), "TLS"),
        ({"tls_ca_file": None}, "TLS"),
        ({"tls_ca_file": None, "allow_plaintext": True}, "TLS"),
    ]:
        assert cause in laptop.shim(**reach | change).failure("recall", query="invoice"), change


def test_a_certificate_for_another_name_is_refused(store, serve, laptop, ours):
    misnamed = dict(zip(ours.server(), ours.client().values(), strict=True))
    index = serve(store, *INDEX, auth_token=TOKEN, **misnamed)
    assert "TLS" in laptop.shim(address=index.address, auth_token=TOKEN, **ours.trust()).failure("list_memories")


def test_a_client_certificate_is_demanded_as_well_as_the_token(store, serve, laptop, ours, theirs):
    index = serve(store, *INDEX, auth_token=TOKEN, tls_client_ca_file=ours.file, **ours.server())
    reach = {"address": index.address, "auth_token": TOKEN, **ours.trust()}
    laptop.shim(**reach, **ours.client()).store(FACT)
    assert "TLS" in laptop.shim(**reach).failure("list_memories")
    assert "TLS" in laptop.shim(**reach, **theirs.client()).failure("list_memories")
    assert "unauthorized" in laptop.shim(**reach | {"auth_token": None}, **ours.client()).failure("list_memories")


def test_a_token_travels_without_tls_only_when_its_owner_says_so(store, serve, laptop):
    index = serve(store, *INDEX, auth_token=TOKEN, allow_plaintext=True)
    assert "TLS" in laptop.shim(address=index.address, auth_token=TOKEN).failure("store", content=FACT)
    assert HttpClient(serve(laptop, *GATEWAY, address=index.address).url).status() == 503
    laptop.shim(address=index.address, auth_token=TOKEN, allow_plaintext=True).store(FACT)


def test_a_gateway_has_tls_on_both_sides(serve, laptop, reach, ours, theirs):
    gateway = serve(laptop, *GATEWAY, address=reach["address"], **ours.trust(), **theirs.server())
    assert gateway.url.startswith("https://")
    HttpClient(gateway.url, authority=theirs).store(FACT)
    assert HttpClient(gateway.url, "another-token", authority=theirs).status() == 401
    with pytest.raises(ssl.SSLCertVerificationError):
        HttpClient(gateway.url, authority=ours).status()
    assert laptop.shim(**reach).recall("invoice exporter") == [FACT]


# Clients.


def test_the_command_line_works_remotely_but_cannot_stop_the_service(store, laptop, reach):
    (laptop.home / "token").write_text(f"{TOKEN}\n")
    (laptop.home / ".remora").mkdir()
    (laptop.home / ".remora/config.toml").write_text('auth_token_file = "~/token"')
    del reach["auth_token"]
    laptop.run("store", FACT, **reach)
    assert FACT in laptop.run("recall", "invoice exporter", **reach).stdout
    assert reach["address"] in laptop.run("status", **reach).stdout
    assert laptop.run_json("export", "all.jsonl", **reach)["memories"] == 1
    assert FACT in (laptop.home / "all.jsonl").read_text()
    assert laptop.run_json("import", "all.jsonl", **reach)["skipped_memories"] == 1
    assert laptop.run_json("backup", "all.bak", **reach)["memories"] == 1
    assert "its own machine" in why_not(laptop, "remora", "stop", **reach)
    assert contents(store.shim().memories()) == [FACT]


def test_hooks_inject_and_capture_remotely(store, laptop, reach):
    owner = store.shim()
    owner.store(FACT)
    owner.store("Never push straight to the release branch", kind="rule")
    editor = Editor(laptop, **reach)
    assert FACT in editor.prompt("why does the invoice exporter ignore MAX_EXPORT_RETRIES?")
    assert "release branch" in editor.start()
    editor.say("Where do the herons nest?", "By the old weir.")
    editor.end()
    wait_until(lambda: len(owner.memories(tier="turn")) == 2, "the conversation is captured")
    wait_until(lambda: not any(laptop.home.glob(".remora/spool/*")), "the spool is empty")


def test_a_hook_that_is_refused_stays_out_of_the_way(store, laptop, reach):
    store.shim().store(FACT, kind="rule")
    assert Editor(laptop, **reach | {"auth_token": "stale"}, capture=False).start() == ""
    assert "unauthorized" in (laptop.home / ".remora/hook-fault").read_text()


def test_the_dashboard_shows_a_remote_store(store, laptop, reach):
    store.shim().store(FACT)
    with contextlib.closing(Dashboard(laptop, **laptop.environment(**reach))) as dashboard:
        assert contents(dashboard.call("ListMemories")["memories"]) == [FACT]
    try:
        opened = Endpoint(laptop.shim(**reach).call("open_dashboard")["url"])
        assert contents(opened.call("ListMemories")["memories"]) == [FACT]
    finally:
        laptop.run("ui", "--stop", **reach)


def test_a_shim_outlives_a_restart_of_the_index(store, serve, laptop):
    index = serve(store, "remora-index", listen="127.0.0.1:0", auth_token=TOKEN, allow_plaintext=True)
    shim = laptop.shim(address=index.address, auth_token=TOKEN, allow_plaintext=True)
    shim.store(FACT)
    index.settings["listen"] = index.address
    index.kill()
    waiting = shim.begin_call("list_memories")
    index.start()
    assert FACT in str(shim.reply(waiting))


# Limits.


@contextlib.contextmanager
def channel_to(index):
    with grpc.insecure_channel(index.address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        yield channel


def code_of(channel, token=TOKEN, request=b""):
    """The outcome of a call that any client may make."""
    call = channel.unary_unary("/remora.v1.Control/GetQueueStatus")
    return call.future(request, PATIENCE, [("authorization", f"Bearer {token}")]).code()


def test_the_network_gets_no_reflection_and_no_huge_message(store, serve):
    with channel_to(serve(store, *INDEX, auth_token=TOKEN, allow_plaintext=True)) as channel:
        with pytest.raises(grpc.RpcError, match="UNIMPLEMENTED"):
            ProtoReflectionDescriptorDatabase(channel).get_services()
        assert code_of(channel, request=bytes(21 << 20)) == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert code_of(channel) == grpc.StatusCode.OK


def test_a_connection_over_the_limit_is_closed_and_the_owner_is_still_served(store, serve):
    index = serve(store, *INDEX, auth_token=TOKEN, allow_plaintext=True, max_connections=1)
    with channel_to(index) as first:
        assert code_of(first) == grpc.StatusCode.OK
        with socket.create_connection(index.address.split(":"), PATIENCE) as second:
            assert second.recv(1) == b""
        assert code_of(first) == grpc.StatusCode.OK
        store.shim().store(FACT)

    def is_served():
        with channel_to(index) as later:
            return code_of(later) == grpc.StatusCode.OK

    wait_until(is_served, "the connection's place is free")


def test_the_rate_limit_is_for_each_client_and_a_shim_waits_it_out(store, serve, laptop):
    acl = write_acl(store, busy={AGENT: "read-write"}, calm={AGENT: "read"})
    index = serve(store, *INDEX, acl_file=acl, allow_plaintext=True, rate_limit_per_second=2)
    shim = laptop.shim(address=index.address, auth_token=token_of("busy"), allow_plaintext=True)
    with channel_to(index) as channel:
        assert grpc.StatusCode.RESOURCE_EXHAUSTED in (code_of(channel, token_of("busy")) for _ in range(100))
        assert code_of(channel, token_of("calm")) == grpc.StatusCode.OK
    shim.store(FACT)
    owner = store.shim()
    assert all(contents(owner.memories()) == [FACT] for _ in range(10))
