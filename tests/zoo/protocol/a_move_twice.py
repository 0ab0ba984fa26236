"""illegal: when no turn was open"""

from raw import Stream

stream = Stream()
for turn in stream.turns():
    stream.answer({"turn": turn.id, "move": 0}, {"turn": turn.id, "move": 0})
