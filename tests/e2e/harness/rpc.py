"""Calls to the service that no tool makes, over gRPC, by reflection."""

import contextlib

import grpc
from google.protobuf import descriptor_pool, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from harness.shim import AGENT
from harness.waiting import PATIENCE


class Rpc:
    def __init__(self, channel):
        self._channel = channel
        database = ProtoReflectionDescriptorDatabase(channel)
        self.pool = descriptor_pool.DescriptorPool(database)
        services = [self.pool.FindServiceByName(name) for name in database.get_services() if name.startswith("remora.")]
        self.methods = {method.name: method for service in services for method in service.methods}

    def call(self, name, **fields):
        method = self.methods[name]
        request, response = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
        path = f"/{method.containing_service.full_name}/{name}"
        stub = self._channel.unary_unary(path, request.SerializeToString, response.FromString)
        return stub(request(**{"agent_id": AGENT, **fields}), timeout=PATIENCE)


@contextlib.contextmanager
def connect(store):
    """To the service of `store`, which must be running."""
    with grpc.insecure_channel(store.address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        yield Rpc(channel)
