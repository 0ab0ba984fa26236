"""Speaks the second release's protocol, with no SDK. Never edit it: it must go on working."""

import os
import queue
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, message_factory

protocol = descriptor_pb2.FileDescriptorSet.FromString(Path("protocol.binpb").read_bytes())
messages = message_factory.GetMessages(protocol.file)
Request, Response = messages["arena_sdk.v1.PlayRequest"], messages["arena_sdk.v1.PlayResponse"]

outbox = queue.Queue()
outbox.put(Request(hello={"token": os.environ["ARENA_TOKEN"], "protocol_version": 1}))
play = grpc.insecure_channel(os.environ["ARENA_ADDRESS"]).stream_stream(
    "/arena_sdk.v1.RefereeService/Play", Request.SerializeToString, Response.FromString
)
for response in play(iter(outbox.get, None)):
    for turn in response.batch.turns:
        moves = turn.view.legal.moves
        assert all(move.card in turn.view.hand or move.keep for move in moves)
        answer = {"turn": turn.id, "move": turn.seed % len(moves)}
        outbox.put(Request(answers={"answers": [answer]}))
