"""illegal: answered turn 7 when turn 0 was due"""

from raw import Stream

stream = Stream()
for turn in stream.turns():
    stream.answer({"turn": turn.id + 7, "move": 0})
