"""illegal: the most is 1 MiB"""

from raw import Stream

stream = Stream()
for turn in stream.turns():
    stream.answer({"turn": turn.id, "failure": {"detail": "x" * 2_000_000}})
