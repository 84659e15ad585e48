"""Three index hosts on one PostgreSQL database, behind HAProxy."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import AGENT, PARAPHRASES, MockEmbedder, payload, wait_until, write_jsonl
from harness.cluster import Cluster, Writers
from harness.postgres import Postgres
from harness.server import http_get


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def make_cluster(make_store, postgres, database):
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Cluster(make_store, postgres.url(database), **settings))


def assert_holds_exactly(server, database, cluster, acknowledged):
    rows = server.sql("SELECT id, agent_id, content FROM memories", database)
    assert sorted(rows) == sorted("|".join(map(str, write)) for write in acknowledged)
    _, agent, text = acknowledged[-1]
    for host in cluster.hosts:
        assert text in cluster.shim(host).recall(text, agent_id=agent)


def test_a_write_through_one_host_is_seen_at_once_through_the_others(make_cluster):
    cluster = make_cluster()
    cluster.start_proxy()
    shims = [cluster.shim(host) for host in cluster.hosts]
    with Writers(cluster, count=2):
        for step, (one, another, third) in enumerate(itertools.permutations(shims)):
            stored = one.store(f"heron {step}")
            assert another.recall("heron") == third.recall("heron") == [f"heron {step}"]
            another.call("update_memory", memory_id=stored, content=f"egret {step}")
            assert one.recall("egret") == third.recall("egret") == [f"egret {step}"]
            third.call("delete_memory", memory_id=stored)
            assert one.recall("egret") == another.recall("egret") == []


def test_the_same_text_through_every_host_at_once_is_stored_once(make_cluster):
    cluster = make_cluster()
    shims = [cluster.shim(host) for host in cluster.hosts]
    for step in range(15):
        calls = [shim.begin_call("store", agent_id=f"new-{step // 2}", content=f"note {step}") for shim in shims]
        results = [payload(shim.reply(call))["result"] for shim, call in zip(shims, calls, strict=True)]
        assert sorted(results) == ["skipped", "skipped", "stored"]


def test_killing_hosts_loses_and_repeats_no_write(make_cluster, postgres, database):
    cluster = make_cluster()
    cluster.start_proxy()
    with Writers(cluster) as writers:
        for host in cluster.hosts:
            host.kill()
            writers.wait_for_more()
            host.start()
            cluster.wait_until_all_are_in_use()
    assert_holds_exactly(postgres, database, cluster, writers.acknowledged)


def test_restarting_all_in_turn_loses_and_repeats_no_write(make_cluster, postgres, database):
    cluster = make_cluster(drain_seconds=1)
    cluster.start_proxy()
    with Writers(cluster) as writers:
        for host in cluster.hosts:
            assert host.terminate() == 0
            host.start()
            cluster.wait_until_all_are_in_use()
            writers.wait_for_more()
    assert_holds_exactly(postgres, database, cluster, writers.acknowledged)


def test_failing_over_to_a_synchronous_standby_loses_and_repeats_no_write(make_store):
    with contextlib.ExitStack() as stack:
        primary = stack.enter_context(contextlib.closing(Postgres()))
        database = primary.new_database()
        standby = stack.enter_context(contextlib.closing(Postgres(primary)))
        primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.sql("SELECT pg_reload_conf()")
        wait_until(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == ["sync"], "it is synchronous")

        cluster = stack.enter_context(Cluster(make_store, primary.url(database, standby)))
        cluster.start_proxy()
        with Writers(cluster) as writers:
            primary.crash()
            standby.sql("SELECT pg_promote()")
            writers.wait_for_more(120)
        assert_holds_exactly(standby, database, cluster, writers.acknowledged)


@pytest.fixture
def mock():
    with contextlib.closing(MockEmbedder()) as embedder:
        yield embedder


def queue_notes(cluster, postgres, database, tmp_path, count):
    """Returns their texts. Each vector that is written from now on leaves a row in `effects`."""
    postgres.sql(
        "CREATE TABLE effects (record_id bigint); GRANT ALL ON effects TO PUBLIC;"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN INSERT INTO effects VALUES (NEW.record_id); RETURN NEW; END';"
        "CREATE TRIGGER noted AFTER INSERT OR UPDATE ON vectors FOR EACH ROW EXECUTE FUNCTION note()",
        database,
    )
    texts = [*PARAPHRASES.values(), *(f"note {number}" for number in range(count - len(PARAPHRASES)))]
    records = [{"_type": "memory", "agent_id": AGENT, "content": text} for text in texts]
    cluster.shim(cluster.hosts[0]).call("import_memories", input_path=write_jsonl(tmp_path / "notes.jsonl", records))
    return texts


def test_hosts_share_the_queue_and_do_each_task_once(make_cluster, postgres, database, mock, tmp_path):
    cluster = make_cluster(embedding_mode="http", embedding_url=mock.url)
    shims = [cluster.shim(host) for host in cluster.hosts]
    for shim in shims:
        shim.store("the embedder is known", agent_id=f"other-{id(shim)}")
    with mock.hanging():
        texts = queue_notes(cluster, postgres, database, tmp_path, 300)
        leased = "SELECT count(*) FROM tasks WHERE state = 'leased'"
        wait_until(lambda: postgres.sql(leased, database) == ["96"], "each host holds a batch")
    shims[1].wait_for_queue()
    assert sorted(text for text in mock.received if text in texts) == sorted(texts)
    assert postgres.sql("SELECT count(*), count(DISTINCT record_id) FROM effects", database) == ["300|300"]
    for shim, (query, fact) in zip(shims, PARAPHRASES.items(), strict=True):
        assert shim.recall(query)[-1] == fact


def test_a_task_whose_lease_ran_out_takes_effect_once(make_cluster, postgres, database, mock, tmp_path):
    cluster = make_cluster(embedding_mode="http", embedding_url=mock.url, task_lease_seconds=1)
    for host in cluster.hosts:
        cluster.shim(host).store("the embedder is known", agent_id=f"other-{id(host)}")
    with mock.hanging():
        texts = queue_notes(cluster, postgres, database, tmp_path, 20)
        wait_until(lambda: mock.received.count(texts[0]) == 3, "every host has taken the same tasks")
        cluster.hosts[0].kill()
    cluster.shim(cluster.hosts[1]).wait_for_queue()
    for host in cluster.hosts[1:]:
        assert host.terminate() == 0
    assert postgres.sql("SELECT count(*), count(DISTINCT record_id) FROM effects", database) == ["20|20"]


def test_each_host_holds_a_third_of_a_thousand_agents_within_its_budget(make_cluster, tmp_path):
    budget_mib = 1  # Enough for a third of them, and not for all.
    cluster = make_cluster(index_memory_mib=budget_mib)
    cluster.start_proxy()
    agents = [f"agent-{number}" for number in range(1000)]

    def use(some):
        shim = cluster.shim()
        for agent in some:
            shim.store(f"the heron of {agent}", agent_id=agent)
            assert shim.recall("heron", agent_id=agent) == [f"the heron of {agent}"]

    with ThreadPoolExecutor() as pool:
        list(pool.map(use, [agents[0::2], agents[1::2]]))
    metrics = [host.scrape() for host in cluster.hosts]
    shares = [host["remora_resident_agents"] for host in metrics]
    assert sum(shares) == len(agents)
    assert all(270 <= share <= 400 for share in shares)
    assert all(0 < host["remora_resident_index_bytes"] <= budget_mib << 20 for host in metrics)


def test_writes_that_wait_for_one_agent_leave_a_host_ready_and_reading(make_cluster, postgres, database):
    cluster = make_cluster(hosts=1, database_connections=4)
    [host] = cluster.hosts
    reader, *writers = (cluster.shim(host) for _ in range(6))
    reader.store("a heron")
    with postgres.holding("SELECT 1 FROM agents FOR UPDATE", database):
        calls = [shim.begin_call("store", content=f"egret {number}") for number, shim in enumerate(writers)]
        waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        wait_until(lambda: postgres.sql(waiting) == ["3"], "the writers wait")
        assert http_get(f"{host.metrics}/readyz")[0] == 200
        assert reader.recall("heron") == ["a heron"]
    assert {payload(shim.reply(call))["result"] for shim, call in zip(writers, calls, strict=True)} == {"stored"}


def test_a_host_whose_model_is_no_longer_the_stores_says_so_and_spoils_nothing(make_cluster, postgres, database, mock):
    cluster = make_cluster(hosts=2, embedding_mode="http", embedding_url=mock.url, embedding_cache_size=0)
    old, new = cluster.hosts
    cluster.shim(old).store("automobile tyres")
    with contextlib.closing(MockEmbedder()) as other:
        other.model = "second"
        new.terminate()
        new.settings["embedding_url"] = other.url
        new.start()
        shim = cluster.shim(new)
        shim.recall("car wheels")
        shim.wait_for_queue()
        assert "advisory" in cluster.shim(old).call("recall", query="car wheels")
        assert shim.recall("car wheels") == ["automobile tyres"]
