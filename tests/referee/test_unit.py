"""Several tables at once, under one referee, with bots that answer in this process."""

import asyncio

import pytest

from arena.model import Entrant, Limits, Settings, Unit
from arena.referee.transport import Contestant
from arena.referee.unit import Referee
from arena_sdk.rules import Rules
from example_bots.random_bot import Random
from tests.direct import DirectTransport


class Counting(DirectTransport):
    def __init__(self, bot_class=Random, concurrency=512):
        super().__init__(bot_class)
        self.concurrency = concurrency
        self.open_games, self.most_open, self.messages = set(), 0, 0

    def send(self, turns, ended):
        self.open_games -= {each.game for each in ended}
        self.open_games |= {each.game for each in turns}
        self.most_open = max(self.most_open, len(self.open_games))
        self.messages += 1
        super().send(turns, ended)


class Broken(Random):
    def play(self, view):
        raise KeyError


def play(tables, transports, together=True):
    bots = {name: Contestant(each) for name, each in transports.items()}

    async def everything():
        referee, settings = Referee(), Settings(rules=Rules(tokens=2))
        units = [
            referee.play(
                Unit("", settings, tuple(Entrant(bot, "") for bot in table), 0, 0, range(12)),
                [bots[bot] for bot in table],
            )
            for table in tables.split()
        ]
        return await asyncio.gather(*units) if together else [await unit for unit in units]

    return asyncio.run(everything())


def test_tables_that_share_a_bot_play_the_same_games_in_fewer_messages():
    shared, apart = ({name: Counting() for name in "abcde"} for _ in range(2))
    together, alone = play("ab ac ad ae", shared), play("ab ac ad ae", apart, together=False)
    assert [each.games for each in together] == [each.games for each in alone]
    for result in together:
        moves = sum(activity.moves for activity in result.activities)
        assert moves == sum(game.decisions for game in result.games)
    assert shared["a"].most_open > 12 >= apart["a"].most_open
    assert shared["a"].messages < apart["a"].messages


@pytest.mark.parametrize("concurrency", [1, 5, 20])
def test_a_bots_concurrency_holds_over_all_its_tables(concurrency):
    bots = {"a": Counting(concurrency=concurrency), **{name: Counting() for name in "bcd"}}
    assert [len(each.games) for each in play("ab ac ad", bots)] == [12] * 3
    assert concurrency / 2 <= bots["a"].most_open <= concurrency
    assert not bots["a"].open_games


def test_a_withdrawal_at_one_table_changes_nothing_at_its_opponents_others():
    bots = {"a": Counting(), "b": Counting(), "x": Counting(Broken)}
    broken, healthy = play("ax ab", bots)
    assert [each.bot for each in broken.withdrawals] == ["x"]
    assert healthy.games == play("ab", {"a": Counting(), "b": Counting()})[0].games
    assert bots["a"].open and not bots["a"].open_games


def test_a_table_with_few_games_does_not_wait_for_the_fuller_ones_to_end():
    async def order_of_ending():
        referee, settings, ended = Referee(), Settings(rules=Rules(tokens=2)), []

        async def table(names, games):
            unit = Unit("", settings, tuple(Entrant(bot, "") for bot in names), 0, 0, range(games))
            await referee.play(unit, [Contestant(Counting(concurrency=8)) for _ in names])
            ended.append(names)

        await asyncio.gather(table("ab", 100), table("cd", 100), table("ef", 100), table("gh", 1))
        return ended

    assert asyncio.run(order_of_ending())[0] == "gh"


def test_a_bot_that_hangs_up_with_its_last_answer_has_its_stream_closed():
    class Leaving(DirectTransport):
        closed = False

        def send(self, turns, ended):
            super().send(turns, ended)
            if turns:
                self.hear(None)

        def close(self):
            self.closed = True
            super().close()

    async def one_game():
        table = (Entrant("a", "", remote=True), Entrant("b", ""))
        unit = Unit("", Settings(), table, 0, 0, range(1))
        return await Referee().play(unit, [Contestant(leaving), Contestant(Counting())])

    leaving = Leaving(Broken)
    (game,) = asyncio.run(one_game()).games
    assert game.faults[0].cause.kind == "error" and leaving.closed


def test_a_silent_bots_clock_runs_while_others_keep_the_referee_busy():
    class Silent(Counting):
        timed = True

        def send(self, turns, ended):
            pass

        def time_up(self):
            called.set()

    async def until_time_is_called():
        referee, settings = Referee(4), Settings(limits=Limits(move_time=0.02, time_bank=0))
        tables = [
            asyncio.create_task(
                referee.play(
                    Unit("", settings, (Entrant("a", ""), Entrant("b", "")), 0, 0, range(10**5)),
                    [Contestant(kind(concurrency=1)), Contestant(Counting(concurrency=1))],
                )
            )
            for kind in (Silent, Counting, Counting, Counting)
        ]
        await asyncio.wait_for(called.wait(), 60)
        busy = [not table.done() for table in tables]
        for table in tables:
            table.cancel()
        await asyncio.gather(*tables, return_exceptions=True)
        return busy

    called = asyncio.Event()
    assert all(asyncio.run(until_time_is_called()))
