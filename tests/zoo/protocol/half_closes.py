"""illegal: closed its side of the stream"""

from raw import Stream

stream = Stream()
for _ in stream.turns():
    stream.outbox.put(None)
