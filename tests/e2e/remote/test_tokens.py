"""`remora token`, and how a running service follows its ACL file."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import AGENT, contents
from harness.remote import GATEWAY, INDEX, HttpClient, token_of, write_acl


def create(store, name, *grants):
    return store.run("token", "create", name, *(grants or [f"{AGENT}=read-write"])).stdout.strip()


def listed(store):
    return {token["name"]: token["grants"] for token in store.run_json("token", "list")["tokens"]}


@pytest.fixture
def remote(store, serve, make_store):
    """Starts the index, and gives a function from a token to a shim that uses it."""

    def start(**settings):
        index = serve(store, *INDEX, allow_plaintext=True, **settings)
        laptop = make_store("laptop")
        return lambda token: laptop.shim(address=index.address, auth_token=token, allow_plaintext=True)

    return start


def test_a_token_is_shown_once_and_stored_as_its_hash(store, remote):
    assert listed(store) == {}
    token = create(store, "ci", "dev=read-write", "*=read", "private=none")
    assert len(token) >= 32
    assert listed(store) == {"ci": {"dev": "read-write", "*": "read", "private": "none"}}
    remote(log_level="debug")(token).store("A fact")
    assert store.files_holding(token) == []
    assert store.files_holding(hashlib.sha256(token.encode()).hexdigest()) == ["acl.json"]
    assert (store.home / ".remora/acl.json").stat().st_mode & 0o777 == 0o600
    assert store.run("token", "list").stdout.split() == ["ci", "dev=read-write", "*=read", "private=none"]


def test_the_hash_is_no_token(store, remote):
    digest = hashlib.sha256(create(store, "ci").encode()).hexdigest()
    assert "unauthorized" in remote()(digest).failure("list_memories")


def test_the_first_token_leaves_the_owner_in_charge(store):
    create(store, "ci", "ci=read")
    store.shim().store("Still mine")
    assert contents(store.shim().memories(agent_id="")) == ["Still mine"]


def test_creating_and_revoking_take_effect_on_the_next_call(store, serve, remote):
    first = create(store, "first")
    connect = remote()
    gateway = serve(store, *GATEWAY)
    connected = connect(first)
    connected.store("From the first")

    second = create(store, "second", "dev=read")
    assert connect(second).recall("first") == HttpClient(gateway.url, second).recall("first") == ["From the first"]
    assert connect(second).failure("store", content="x") == "permission_denied"

    store.run("token", "revoke", "first")
    assert "unauthorized" in connected.failure("list_memories")
    assert [HttpClient(gateway.url, token).status() for token in (first, second)] == [401, 200]
    assert list(listed(store)) == ["second"]

    assert create(store, "first") != first
    assert "unauthorized" in connected.failure("list_memories")


def test_a_shim_picks_up_a_renewed_token_file(store, serve, make_store):
    laptop = make_store("laptop")
    file = laptop.home / "token"
    file.write_text(create(store, "ci"))
    index = serve(store, *INDEX, allow_plaintext=True)
    shim = laptop.shim(address=index.address, auth_token_file=file, allow_plaintext=True)
    shim.store("A fact")
    store.run("token", "revoke", "ci")
    file.write_text(create(store, "ci"))
    assert "unauthorized" in shim.failure("list_memories")
    assert contents(shim.memories()) == ["A fact"]


@pytest.mark.parametrize("damage", ['{"clients": [', '{"clients": [{"client_id": "x"}]}', None])
def test_a_broken_acl_file_refuses_every_token_until_it_is_mended(store, remote, damage):
    acl = write_acl(store, bot={AGENT: "read-write"})
    shim = remote(acl_file=acl)(token_of("bot"))
    shim.store("A fact")
    sound = acl.read_text()
    acl.unlink()
    if damage:
        acl.write_text(damage)
    assert "unauthorized" in shim.failure("list_memories")
    assert "every token is refused" in store.log()
    assert contents(store.shim().memories()) == ["A fact"]
    acl.write_text(sound)
    assert contents(shim.memories()) == ["A fact"]


def test_rows_written_by_hand_are_kept_listed_and_revoked(store, remote):
    from_environment = {"client_id": "env", "token": "${REMORA_BOT_SECRET}", "grants": {"*": "read"}}
    signs_in = {"client_id": "oauth:https://issuer.example:app", "token": None, "grants": {}, "per_subject": True}
    acl = write_acl(store, from_environment, signs_in, literal={"*": "read"})
    store.configure(acl_file=acl)
    create(store, "made")
    assert list(listed(store)) == ["literal", "env", "made"]
    assert token_of("literal") not in store.run("--json", "token", "list").stdout
    store.run("token", "revoke", "literal")
    assert json.loads(acl.read_text())["clients"][1:3] == [from_environment, signs_in]
    connect = remote(bot_secret="from-the-environment", auth_token="ignored-beside-an-acl")
    assert connect("from-the-environment").memories() == []
    for token in (token_of("literal"), "${REMORA_BOT_SECRET}", "ignored-beside-an-acl"):
        assert "unauthorized" in connect(token).failure("list_memories")


def test_a_mistake_changes_nothing(store):
    create(store, "ci")
    acl = store.home / ".remora/acl.json"
    before = acl.read_text()
    for arguments, cause in [
        (["create", "ci", "dev=read"], "already"),
        (["create", "local", "dev=read"], "name"),
        (["create", "oauth:a:b", "dev=read"], "name"),
        (["create", "new"], "grants"),
        (["create", "new", "dev"], "AGENT=read"),
        (["create", "new", "=read"], "AGENT=read"),
        (["create", "new", "dev=admin"], "AGENT=read"),
        (["revoke", "absent"], "no token named absent"),
        (["revoke", "local"], "no token named local"),
    ]:
        done = store.run("token", *arguments, check=False)
        assert (done.returncode != 0, done.stdout, acl.read_text()) == (True, "", before), arguments
        assert cause in done.stderr
    acl.write_text(before[:-5])
    assert store.run("token", "create", "new", "dev=read", check=False).returncode == 1
    assert acl.read_text() == before[:-5]


def test_tokens_made_at_once_are_all_kept(store):
    with ThreadPoolExecutor(6) as pool:
        tokens = set(pool.map(lambda name: create(store, name), "abcdef"))
    assert len(tokens) == 6
    assert sorted(listed(store)) == list("abcdef")


def test_the_command_line_works_with_a_token_for_one_agent(store, serve, make_store):
    token = create(store, "ann")
    index = serve(store, *INDEX, allow_plaintext=True)
    laptop = make_store("laptop")
    laptop.configure(address=index.address, auth_token=token, allow_plaintext=True, agent=AGENT)
    laptop.run("store", "The first wording")
    laptop.run("edit", "mem:1", "--text", "The second wording")
    assert f'"{AGENT}" alone' in laptop.run("undo").stderr
    assert "The first wording" in laptop.run("list").stdout
    assert json.loads(laptop.run("doctor", "--json", check=False).stdout)["stats"]["memories"] == 1
    for command in (["store", "x", "--agent", "other"], ["doctor", "--only", "other"], ["export", "all.jsonl"]):
        assert "permission_denied: the ACL file does not give" in laptop.run(*command, check=False).stderr
        assert "ACL file" in json.loads(laptop.run(*command, "--json", check=False).stdout)["detail"]
