"""What the clock makes of a limit that is as short as the arena's own delays."""

import pytest

from arena.referee.clock import Stopwatch, Usage, tick_length


def used(limit, seconds, *, computing, batch):
    tick = tick_length(limit)
    watch = Stopwatch(tick, Usage(0, 0, computing), limit, batch)
    for number in range(1, round(seconds / tick) + 1):
        watch.tick(tick, Usage(computing * number * tick, 0, computing))
    return watch.used


@pytest.mark.parametrize(
    ("limit", "seconds", "computing", "batch", "late"),
    [
        (0.005, 0.02, False, False, False),  # the turn or its answer waits in the arena
        (0.005, 0.02, True, True, False),  # the answer waits for the next turns
        (0.005, 0.008, True, False, True),
        (0.005, 0.034, False, False, True),
        (0.005, 0.034, True, True, True),
        (0.1, 0.11, False, True, True),
    ],
)
def test_time_that_may_not_be_a_turns_own_is_forgiven_only_under_a_very_short_limit(
    limit, seconds, computing, batch, late
):
    assert (used(limit, seconds, computing=computing, batch=batch) > limit) is late
