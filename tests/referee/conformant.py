"""One bot for both transports. Its table's number of tokens says how it is to behave."""

import json
import os
import sys
import time
from collections import Counter

WELL, LATE, OUT_OF_RANGE, ARMS, CRASHES_IF_ARMED, CRASHES, FREEZES, HOARDS = range(2, 10)
turns_of, met = Counter(), Counter()


def choose(turn):
    game, view = turn["game"], turn["view"]
    turns_of[game] += 1
    behaviour = view["rules"]["tokens"]
    met[behaviour] += 1
    first = met[behaviour] == 1
    if behaviour == LATE and first:
        time.sleep(2 * turn["timeLimitMs"] / 1000)
    if behaviour == OUT_OF_RANGE and first:
        return 99
    if behaviour == CRASHES and turns_of[game] == 2:
        sys.exit("it all went wrong")
    # The second turn always has others behind it. A later one may be alone, and so be blamed.
    if behaviour == CRASHES_IF_ARMED and met[ARMS] and met[behaviour] == 2:
        os.abort()
    if behaviour == FREEZES:
        time.sleep(60)
    if behaviour == HOARDS:
        hoard = b"x" * (200 << 20)
        time.sleep(60)
        return len(hoard)
    if turn["roundsEnded"]:
        print("heard of a round", file=sys.stderr)
    # It depends on the game's earlier turns, so a restart must bring those back.
    return (int(turn["seed"]) + turns_of[game]) % len(view["legal"]["moves"])


def hear(message):
    for ended in message.get("gamesEnded", ()):
        if turns_of.pop(ended["game"], None) and ended["game"]:
            print("heard of a game", file=sys.stderr)
    if "timeUp" in message:
        print("heard of the time", file=sys.stderr)


def over_standard_input():
    for message in map(json.loads, sys.stdin):
        if "view" in message:
            print(choose(message), flush=True)
        hear(message)


def over_grpc():
    import queue

    import grpc
    from google.protobuf.json_format import MessageToDict

    from arena_sdk._wire.messages import PLAY_METHOD
    from arena_sdk.v1 import referee_pb2 as pb

    outbox = queue.Queue()
    token = os.environ["ARENA_TOKEN"]
    outbox.put({"hello": {"token": token, "protocol_version": 1, "wants_round_results": True}})
    requests = (pb.PlayRequest(**each).SerializeToString() for each in iter(outbox.get, None))
    with grpc.insecure_channel(os.environ["ARENA_ADDRESS"]) as channel:
        for response in channel.stream_stream(PLAY_METHOD, None, pb.PlayResponse.FromString)(
            requests
        ):
            message = MessageToDict(response, always_print_fields_with_no_presence=True)
            hear(batch := message.get("batch", message))
            for turn in batch.get("turns", ()):
                outbox.put({"answers": {"answers": [{"turn": turn["id"], "move": choose(turn)}]}})


if __name__ == "__main__":
    time.sleep(0.4)  # longer than a move may take
    (over_grpc if "ARENA_ADDRESS" in os.environ else over_standard_input)()
