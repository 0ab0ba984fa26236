"""The handshake, health and reflection, over real gRPC."""

import asyncio

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from arena.launch.lobby import Lobby
from arena.launch.scratch import scratch_folder
from arena.launch.threads import on_referee_thread
from arena_sdk._wire.messages import PLAY_METHOD
from arena_sdk.v1 import referee_pb2 as pb


@pytest.fixture
def referee():
    """A channel to a lobby, and a token that it expects."""
    lobby = Lobby()

    async def invite():
        token, arrival = lobby.invite()
        arrival.add_done_callback(asyncio.Future.cancel)  # so that a refusal is not logged as lost
        return token

    with scratch_folder() as folder:
        on_referee_thread(lobby.open(folder)).result()
        with grpc.insecure_channel(lobby.address) as channel:
            yield channel, on_referee_thread(invite()).result()
        on_referee_thread(lobby.close()).result()


def first_reply(channel, data):
    try:
        return pb.PlayResponse.FromString(next(channel.stream_stream(PLAY_METHOD)(iter([data]))))
    except grpc.RpcError as error:
        return error.code()


def hello(token, version=1):
    return pb.PlayRequest(hello=pb.Hello(token=token, protocol_version=version)).SerializeToString()


def test_a_token_opens_one_stream_once(referee):
    channel, token = referee
    assert first_reply(channel, hello("wrong")) is grpc.StatusCode.UNAUTHENTICATED
    assert first_reply(channel, hello(token)).welcome.arena_version
    assert first_reply(channel, hello(token)) is grpc.StatusCode.UNAUTHENTICATED


def test_a_stream_starts_with_a_hello_in_our_version(referee):
    channel, token = referee
    assert first_reply(channel, b"\xff\xff") is grpc.StatusCode.INVALID_ARGUMENT
    assert first_reply(channel, hello(token, 2)) is grpc.StatusCode.FAILED_PRECONDITION


def test_health_and_reflection_are_on(referee):
    channel, _ = referee
    reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    assert reply.status == reply.SERVING
    assert (
        "arena_sdk.v1.RefereeService" in ProtoReflectionDescriptorDatabase(channel).get_services()
    )
