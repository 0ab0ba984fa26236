"""plays: UNAUTHENTICATED"""

import grpc
from raw import Stream

stream = Stream()
next(stream.responses)
try:
    next(Stream().responses)
except grpc.RpcError as refusal:
    print(refusal.code())
for turn in stream.turns():
    stream.answer({"turn": turn.id, "move": 0})
