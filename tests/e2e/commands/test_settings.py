"""Where settings come from, and whose apply."""

import pytest
from harness import wait_until


def test_a_client_is_told_once_which_of_its_settings_differ(store):
    store.shim(max_content_length=100, max_profile_length=50).store("a fact")
    late = store.shim(max_content_length=200, max_profile_length=50)
    notice = late.call("get_profile")["settings_notice"]
    assert "MAX_CONTENT_LENGTH" in notice
    assert "MAX_PROFILE_LENGTH" not in notice
    assert "settings_notice" not in late.call("get_profile")
    assert "100" in late.failure("store", content="x" * 150)
    assert "MAX_CONTENT_LENGTH" in store.run("recall", "fact", max_content_length=200).stderr


def test_a_client_that_chose_nothing_is_told_nothing(store):
    store.shim(max_content_length=100).store("a fact")
    assert "settings_notice" not in store.shim().call("get_profile")


def test_a_flag_beats_the_environment_which_beats_the_file(store):
    def limit_in_force(*flags, **settings):
        error = store.run_json(*flags, "store", "x" * 500, check=False, **settings)["error"]
        store.stop()
        return error

    store.database.parent.mkdir()
    store.database.with_name("config.toml").write_text("max_content_length = 111\n")
    assert "111" in limit_in_force()
    assert "222" in limit_in_force(max_content_length=222)
    assert "333" in limit_in_force("--max-content-length", "333", max_content_length=222)


def test_a_bad_setting_is_named(store):
    done = store.run("store", "a fact", check=False, embedding_mode="banana")
    assert done.returncode != 0
    assert "EMBEDDING_MODE" in done.stderr
    assert not store.database.exists()


def test_the_store_remembers_its_embedder_until_told_otherwise(store, embedder):
    store.run("store", "automobile tyres")
    store.stop()
    store.configure(embedding_mode=None, embedding_url=None)
    assert store.shim().recall("car wheels") == ["automobile tyres"]
    store.stop()
    assert store.shim(embedding_mode="none").recall("car wheels") == []


def test_the_store_remembers_no_key(store, embedder):
    key = "sk-made-up-7f3a9c"
    api = {"embedding_mode": "api", "embedding_api_url": embedder.url, "embedding_api_key": key}
    assert store.run_json("store", "automobile tyres", log_level="debug", **api)["embedded"]
    assert embedder.authorization == f"Bearer {key}"
    assert key not in store.run("status", "--json").stdout
    store.stop()
    assert store.files_holding(key) == []

    store.configure(embedding_mode=None)
    assert store.shim().recall("car wheels") == ["automobile tyres"]
    assert store.status()["embedder"]["mode"] == "api"
    assert embedder.authorization is None


def test_the_store_remembers_no_secret_in_a_url(store, embedder):
    store.configure(embedding_url=f"{embedder.url}?token=made-up-7f3a9c", log_level="debug")
    shim = store.shim()
    assert shim.call("store", content="automobile tyres")["embedded"]
    embedder.down = True
    assert "7f3a9c" not in str(shim.call("recall", query="car wheels"))
    wait_until(lambda: store.status()["embedder"]["state"] == "failing", "the outage shows")
    assert "7f3a9c" not in str(store.status())
    store.stop()
    assert store.files_holding("7f3a9c") == []


def test_an_open_shim_follows_the_file_even_through_a_typo(store):
    config = store.home / ".remora/config.toml"
    config.parent.mkdir()
    config.write_text("log_level = debug")
    shim = store.shim()
    assert "line 1" in shim.failure("store", content="Long enough")
    config.write_text("max_content_length = 5")
    assert "limit is 5" in shim.failure("store", content="Long enough")
    config.write_text("max_content_length = 50")
    store.stop()
    shim.store("Long enough")


def test_the_first_call_after_a_typo_is_mended_has_the_files_defaults(store):
    config = store.home / ".remora/config.toml"
    config.parent.mkdir()
    config.write_text('agent = "zoe"\nlog_level = "loud"')
    shim = store.shim(agent=None)
    assert f"{config}: line 2: log_level" in shim.failure("brief", agent_id=None)
    config.write_text('agent = "zoe"')
    shim.call("brief", agent_id=None)


def test_a_client_with_the_key_replaces_a_service_without_one(store, embedder):
    store.configure(embedding_mode="api", embedding_api_url=embedder.url)
    store.shim().store("From the shell")
    assert embedder.authorization is None
    store.shim(embedding_api_key="sesame").store("From the editor")
    assert embedder.authorization == "Bearer sesame"


@pytest.mark.parametrize("flaw", ["agent = unquoted", 'brief_tokens = "plenty"', "[unclosed"])
def test_stop_finds_the_service_by_the_sound_lines_of_a_broken_config_file(store, flaw):
    config = store.home / ".remora/config.toml"
    config.parent.mkdir()
    config.write_text('[db]\npath = "elsewhere.db"\n')
    store.run("store", "Releases go out on Tuesdays")
    service = store.service()
    config.write_text(f'{flaw}\n[db]\npath = "elsewhere.db"\n')
    assert store.run("list", check=False).returncode == 1
    stopped = store.run("stop")
    assert stopped.stdout == "Stopped.\n"
    assert "config.toml: line 1" in stopped.stderr
    service.wait()
