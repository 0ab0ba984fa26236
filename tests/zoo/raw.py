"""The protocol with no SDK in the way, for the zoo's bots that break it."""

import os
import queue
import time

import grpc

from arena_sdk._wire.messages import PLAY_METHOD
from arena_sdk.v1 import referee_pb2 as pb


class Stream:
    def __init__(self, token=None, hello=True):
        self.outbox = queue.Queue()
        self.channel = grpc.insecure_channel(os.environ["ARENA_ADDRESS"])
        start = self.channel.stream_stream(PLAY_METHOD, None, pb.PlayResponse.FromString)
        self.responses = start(iter(self.outbox.get, None))
        if hello:
            token = token or os.environ["ARENA_TOKEN"]
            greeting = pb.Hello(token=token, protocol_version=1, concurrency=8)
            self.outbox.put(pb.PlayRequest(hello=greeting).SerializeToString())

    def turns(self):
        for response in self.responses:
            yield from response.batch.turns

    def answer(self, *answers):
        self.outbox.put(pb.PlayRequest(answers={"answers": answers}).SerializeToString())


def linger():
    time.sleep(60)
