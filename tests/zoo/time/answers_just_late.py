"""timeout: answered after"""

from raw import Stream

stream = Stream()
for turn in stream.turns():
    for response in stream.responses:
        if response.HasField("time_up"):
            break
    stream.answer({"turn": turn.id, "move": 0})
