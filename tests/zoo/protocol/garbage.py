"""illegal: not a PlayRequest"""

from raw import Stream

stream = Stream()
for _ in stream.turns():
    stream.outbox.put(b"\xff\xff\xff")
