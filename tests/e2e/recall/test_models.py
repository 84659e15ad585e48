"""`remora model`: listing the local models and switching between them."""

import json
import shutil
import tomllib

import pytest
from harness import wait_until

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

OUTAGE = "Page the on-call engineer for any production outage"
ALLERGY = "Maria is allergic to peanuts and shellfish"
RELEASES = "Releases ship every second Tuesday"


@pytest.fixture(autouse=True)
def no_hub(store, local_model):
    """Whatever is not in the models folder cannot be fetched."""
    store.configure(model_hub_url="no hub")


def config(store):
    return store.home / ".remora/config.toml"


def in_use(store):
    return [model["name"] for model in store.run_json("model", "list")["models"] if model["in_use"]]


def test_list_shows_what_is_fetched_and_in_use_without_starting_a_service(store):
    models = store.run_json("model", "list")["models"]
    assert [(model["name"], model["fetched"]) for model in models] == [
        (name, True) for name in (DEFAULT, E5, MULTILINGUAL, RERANKER)
    ]
    assert in_use(store) == [DEFAULT]
    text = store.run("model", "list", models_dir=store.home / "empty").stdout
    assert f"* {DEFAULT}\n" in text
    assert text.count("not fetched") == 4
    assert not store.status()["running"]


def test_switching_embeds_the_memories_again(store):
    store.seed([OUTAGE, ALLERGY, RELEASES])
    early = store.shim()
    early.wait_for_queue()
    result = store.run_json("model", "use", "e5-small-v2")
    assert (result["model"], result["pending"], result["dead"]) == (E5, 0, 0)
    assert f"another model ({E5}); 3 records will be embedded again" in store.log()
    assert in_use(store) == [E5]
    assert early.recall("what food should I avoid ordering for her?")[-1] == ALLERGY


def test_a_question_in_japanese_finds_a_memory_in_english(store):
    store.seed([OUTAGE, ALLERGY, RELEASES])
    assert "Every record is embedded" in store.run("model", "use", MULTILINGUAL).stdout
    shim = store.shim()
    assert shim.recall("マリアは何のアレルギーがありますか")[-1] == ALLERGY
    assert shim.recall("リリースは何曜日ですか")[-1] == RELEASES


def test_the_rest_of_the_settings_file_is_kept(store):
    config(store).parent.mkdir()
    config(store).write_text('# Mine.\nlog_level = "debug"\n\n[embedding]\nmode = "none"\n')
    store.run("model", "use", E5, "--no-wait")
    text = config(store).read_text()
    assert "# Mine.\n" in text
    assert tomllib.loads(text) == {"log_level": "debug", "local_model": E5, "embedding": {"mode": "local"}}
    assert store.status()["embedder"]["model"] == E5


def test_a_folder_of_ones_own_can_be_used(store):
    folder = store.settings["models_dir"] / DEFAULT.replace("/", "--")
    (store.home / "mine").symlink_to(folder)
    store.run("model", "use", "mine")
    assert in_use(store) == [str(folder.resolve())]


def test_the_reranker_is_switched_on_and_off(store):
    store.run("model", "use", "ms-marco-MiniLM-L6-v2")
    assert in_use(store) == [DEFAULT, RERANKER]
    assert "off" in store.run("model", "use", "--reranker", "none").stdout
    assert in_use(store) == [DEFAULT]
    assert tomllib.loads(config(store).read_text()) == {"rerank_model": "none"}


@pytest.mark.parametrize(
    ("arguments", "cause", "remedy"),
    [
        (["someone/unknown"], "neither a folder nor a model", E5),
        (["mpnet"], 'model_type is "mpnet"', E5),
        (["--reranker", E5], "belongs in REMORA_LOCAL_MODEL", RERANKER),
        (["none"], "reranker off", "--reranker"),
    ],
)
def test_an_unsupported_model_is_refused_before_anything_changes(store, arguments, cause, remedy):
    (store.home / "mpnet").mkdir()
    (store.home / "mpnet/config.json").write_text(json.dumps({"model_type": "mpnet"}))
    store.run("store", RELEASES)
    pid = store.status()["pid"]
    done = store.run("model", "use", *arguments, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert remedy in done.stderr
    assert not config(store).exists()
    assert store.status()["pid"] == pid


def test_a_failed_fetch_changes_nothing(store):
    done = store.run("--json", "model", "use", E5, check=False, models_dir=store.home / "empty")
    assert done.returncode == 1
    assert f"cannot fetch {E5}" in done.stdout
    assert not config(store).exists()


def test_a_variable_that_overrides_the_choice_is_named(store):
    assert "REMORA_LOCAL_MODEL overrides it" in store.run("model", "use", E5, local_model=DEFAULT).stdout
    assert store.run_json("model", "use", E5, embedding_mode="none")["overridden_by"] == "REMORA_EMBEDDING_MODE"
    assert not store.status()["running"]
    assert in_use(store) == [E5]


def test_a_listed_model_named_by_its_folder_keeps_its_gate(store):
    store.configure(local_model=store.settings["models_dir"] / E5.replace("/", "--"), recall_precision="strict")
    shim = store.shim()
    for note in (OUTAGE, ALLERGY, RELEASES):
        shim.store(note)
    shim.wait_for_queue()
    assert shim.recall("center the div with flexbox") == []
    assert shim.recall("is Maria allergic to peanuts?")[-1] == ALLERGY


def test_a_model_that_is_damaged_while_in_use_is_checked_and_loaded_again(store):
    """The multilingual model reads its words from the file as it needs them."""
    name = MULTILINGUAL.replace("/", "--")
    sound = store.settings["models_dir"] / name / "model.safetensors"
    weights = shutil.copytree(sound.parent, store.home / "models" / name) / sound.name
    store.configure(models_dir=store.home / "models", local_model=MULTILINGUAL)
    shim = store.shim()
    shim.store(ALLERGY)
    shim.wait_for_queue()
    with weights.open("r+b") as file:
        file.seek(50 << 20)
        file.write(bytes(1 << 20))
    assert shim.call("recall", query="which food makes her ill?")["advisory"]["degraded"]
    wait_until(lambda: "cannot fetch" in store.status()["embedder"].get("detail", ""), "it asks for the file")
    shutil.copy(sound, store.home / "sound").rename(weights)
    wait_until(lambda: store.status()["embedder"]["state"] == "ready", "the model is loaded again")
    assert shim.recall("マリアは何のアレルギーがありますか") == [ALLERGY]
    assert store.log().count(" serves ") == 1
    shutil.rmtree(store.home / "models")  # pytest keeps its folders.
