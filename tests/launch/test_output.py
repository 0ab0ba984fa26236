"""A bot's output arrives whole and in order, and little of it is kept."""

import asyncio

from arena.launch.build.install import Program
from arena.launch.output import Output
from arena.model import Limits
from tests.launch.boxes import launched, python


def test_output_stays_in_order_however_often_it_is_drained(tmp_path):
    async def drained_at_every_turn_of_the_loop(process, output):
        await process.beginning
        while not process.end.done():
            process.drain()
            await asyncio.sleep(0)
        return output.take()

    counts = python("import time\nfor n in range(2000): print(n); time.sleep(0)")
    work = launched(Program(tmp_path, counts), Limits(), drained_at_every_turn_of_the_loop)
    assert asyncio.run(work).split() == [str(number) for number in range(2000)]


def test_the_start_and_the_end_are_kept_with_the_size_of_the_gap():
    output = Output()
    for piece in (b"a" * 16_000, b"b" * 1024, b"b" * 1024 + b"c" * 15_999, b"c"):
        output.add(piece)
    assert output.take() == "a" * 16_000 + "\n[… 2KB left out …]\n" + "c" * 16_000
    assert output.take() == ""
