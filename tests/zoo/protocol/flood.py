"""illegal: no answers in it"""

from raw import Stream

stream = Stream()
for _ in stream.turns():
    for _ in range(5000):
        stream.answer()
