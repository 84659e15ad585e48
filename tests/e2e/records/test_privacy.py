"""Where memory text may be, and where it may not stay."""

import pytest
from harness import wait_until, write_jsonl

SECRET = "quixotic-zephyr"
# The substring index keeps text as runs of three characters, and a run without a neighbour that shares
# its first byte is stored whole.
LONE_TRIGRAM = "ꙮꙭꙬ"


def test_the_log_holds_no_memory_text(store, embedder, tmp_path):
    shim = store.shim(log_level="debug")
    memory = shim.store(f"{SECRET} one", metadata={"note": SECRET}, source={"name": SECRET})
    other = shim.store(f"{SECRET} two")
    shim.call("archive_episode", summary=SECRET, keywords=SECRET)
    shim.call("update_profile", profile=SECRET)
    shim.call("update_memory", memory_id=memory, content=f"{SECRET} three")
    shim.call("recall_with_context", query=SECRET, external_context=[{"role": "user", "content": f"{SECRET}?"}])
    shim.failure("update_memory", memory_id=other, content=f"{SECRET} three")
    shim.failure("store", content=SECRET * 2000)
    shim.failure("store", content=SECRET, timestamp=SECRET)
    damaged = [{"_type": "header", "memory_count": 2}, {"_type": SECRET}, {"_type": "memory", "content": SECRET}]
    shim.failure("import_memories", input_path=write_jsonl(tmp_path / "damaged.jsonl", damaged))
    shim.call("export_memories", output_path=str(tmp_path / "export.jsonl"))
    embedder.down = True
    shim.store(f"{SECRET} four")
    shim.recall(SECRET)
    store.stop()
    assert " debug: " in store.log()
    assert SECRET not in store.log()


@pytest.mark.parametrize("tool", ["delete_memory", "delete_episode", "delete_agent_data"])
def test_erased_text_leaves_the_files(store, embedder, shim, tool):
    text = f"the passphrase is {SECRET} {LONE_TRIGRAM}"
    shim.store("a bystander", agent_id="other")
    if tool == "delete_episode":
        target = {"episode_id": shim.call("archive_episode", summary=text, keywords=SECRET)["episode_id"]}
    else:
        target = {"memory_id": shim.store(text)}
        shim.call("update_memory", content="the passphrase is in the vault", **target)  # It is in the history now.
    if tool == "delete_agent_data":
        shim.call("update_profile", profile=text)
    assert store.files_holding(SECRET)

    shim.call(tool, **target)
    assert text not in shim.recall(SECRET, deep=True)
    wait_until(lambda: not store.files_holding(SECRET) + store.files_holding(LONE_TRIGRAM[1:]), "the text is gone")
    assert shim.recall("bystander", agent_id="other") == ["a bystander"]
