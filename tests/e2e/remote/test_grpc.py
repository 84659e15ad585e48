"""The service as any gRPC client sees it."""

import grpc
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from harness import AGENT, PATIENCE


@pytest.fixture
def channel(store, shim):
    shim.call("get_profile")
    with grpc.insecure_channel(store.address) as channel:
        yield channel


def call(channel, name, metadata=(), **fields):
    """Calls a method that is known only through reflection."""
    pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
    service, method_name = name.split("/")
    method = pool.FindServiceByName(service).methods_by_name[method_name]
    request, response = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
    stub = channel.unary_unary(f"/{name}", request.SerializeToString, response.FromString)
    return stub(request(**fields), metadata=metadata, timeout=PATIENCE)


def test_health_is_serving(channel):
    reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=PATIENCE)
    assert reply.status == health_pb2.HealthCheckResponse.SERVING


def test_reflection_is_enough_to_make_a_call(channel, shim):
    assert {"remora.v1.Memories", "remora.v1.Search"} <= set(ProtoReflectionDescriptorDatabase(channel).get_services())
    assert call(channel, "remora.v1.Memories/Store", agent_id=AGENT, content="sent over gRPC").result == "stored"
    assert shim.recall("gRPC") == ["sent over gRPC"]


def test_the_service_checks_arguments_itself(channel):
    with pytest.raises(grpc.RpcError, match="limit") as refusal:
        call(channel, "remora.v1.Search/Recall", agent_id=AGENT, query="anything", limit=-1)
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_request_id_takes_effect_once_even_across_a_crash(store, channel, shim):
    def archive(channel):
        metadata = [("x-remora-request-id", "the-same-request")]
        return call(channel, "remora.v1.Episodes/ArchiveEpisode", metadata, agent_id=AGENT, summary="once").episode_id

    episode = archive(channel)
    store.service().kill()
    shim.call("get_profile")
    with grpc.insecure_channel(store.address, [("grpc.use_local_subchannel_pool", 1)]) as fresh:
        assert archive(fresh) == episode
    assert [row["id"] for row in shim.episodes()] == [episode]


def test_a_shim_uses_the_service_at_its_address(store, shim, make_store):
    shim.store("a fact")
    elsewhere = make_store("elsewhere")
    assert elsewhere.shim(address=store.address).recall("fact") == ["a fact"]
    assert not elsewhere.database.exists()
