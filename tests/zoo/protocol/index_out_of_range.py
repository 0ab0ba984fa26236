"""illegal: chose move 99"""

from raw import Stream

stream = Stream()
for turn in stream.turns():
    stream.answer({"turn": turn.id, "move": 99})
