"""illegal: answered with no move"""

from raw import Stream

stream = Stream()
for turn in stream.turns():
    stream.answer({"turn": turn.id})
