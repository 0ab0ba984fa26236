"""Whole tournaments, with real bot processes."""

import gc
import weakref

import psutil
import pytest

from arena.model import Limits, schedule
from arena.store import tournaments
from arena.tournament.workers.local import local_workers
from arena_sdk.rules.engine import Dealer
from tests.direct import DirectWorkers
from tests.support import write_bot


def test_the_example_bots_rank_in_order_and_the_table_says_so_surely(tournament):
    tournament.workers = DirectWorkers()
    standings = tournament(games=200)["standings"]
    assert [row["bot"] for row in standings] == ["counting", "greedy", "cautious", "random"]
    assert [row["rank_range"] for row in standings] == [[1, 1], [2, 2], [3, 3], [4, 4]]


@pytest.mark.parametrize(("edition", "players"), [("classic", 3), ("2019", 2), ("2019", 6)])
def test_the_example_bots_play_any_rules_without_a_fault(tournament, edition, players):
    tournament.workers = DirectWorkers()
    field = ["counting", "greedy", "cautious", "random", "random", "greedy"][: max(players, 4)]
    result = tournament(*field, edition=edition, players=players, games=12)
    assert result["games"] >= 12
    assert tournament.games(faults=True) == []


def test_a_seed_fixes_the_games_whatever_the_workers_concurrency_or_order(tournament):
    def played(*bots, **flags):
        result = tournament(*bots, games=52, tokens=1, **flags)
        games = tournament.games(tournament=result["id"])
        return result["standings"], [(game.seats, game.transcript) for game in games]

    first = played("random", "cautious", "greedy")
    assert played("greedy", "random", "cautious", concurrency=1) == first
    assert played("random", "cautious", "greedy", seed="another") != first
    with local_workers(2) as tournament.workers:
        assert played("cautious", "greedy", "random") == first


def test_two_workers_start_a_bot_no_more_often_than_one(tournament, tmp_path):
    """Each has one rotation of every table, and so one process for each bot."""
    bots = [write_bot(tmp_path / f"bot{n}.py", top=f"print('started', {n})") for n in range(2)]
    before = set(psutil.Process().children())
    with local_workers(2, 8 << 30) as tournament.workers:
        assert len(set(psutil.Process().children()) - before) == 2
        tournament(*bots, games=200, tokens=1)
    assert [tournament.log(f"bot{n}").count("started") for n in range(2)] == [2, 2]


def test_no_process_sees_a_deal_twice(tournament, tmp_path):
    """Its seeds are keyed on the deal and the seat, so we can tell which deals it met."""
    from arena_sdk.rules import Rules

    more = "def __init__(self): print(ME, self._seed)"
    spy = write_bot(tmp_path / "spy.py", top="ME = os.urandom(4).hex()", more=more)
    tournament(spy, spy, "random", games=120, seed="s")
    deal_of = {
        str(Dealer("s", Rules(), table).bot_seed(deal, seat)): (table, deal)
        for table in [("spy", "spy#2"), ("spy", "random"), ("spy#2", "random")]
        for deal in range(60)
        for seat in range(2)
    }
    lines = (tournament.log("spy") + tournament.log("spy#2")).splitlines()
    met = [(process, deal_of[seed]) for process, seed in map(str.split, lines)]
    assert len(met) == len(set(met)) == 480


@pytest.mark.parametrize(
    ("wrong", "kind", "words"),
    [
        ("time.sleep(60)", "timeout", "used up its 200ms and was interrupted at flawed.py line"),
        ("os._exit(3)", "crash", "exited with status 3"),
        ("1 / 0", "error", "ZeroDivisionError"),
        ("return Move(Card.SPY)", "illegal", "played the Spy while holding"),
    ],
)
def test_a_fault_forfeits_its_game_and_stops_nothing(tournament, tmp_path, wrong, kind, words):
    play = f"if self.doomed: {wrong}\nreturn view.legal_moves[0]"
    more = "def __init__(self): self.doomed = self.rng.random() < 0.2"
    flawed = write_bot(tmp_path / "flawed.py", play, more=more)
    result = tournament(flawed, "random", games=24, move_time="200ms", seed="a test")
    assert (result["games"], result["withdrawn"]) == (24, [])
    lost = tournament.games(faults=True)
    assert 0 < len(lost) < 10
    for game in lost:
        (fault,) = game.faults
        assert (game.seats[fault.seat], game.ranks[fault.seat]) == ("flawed", 2)
        assert (fault.cause.kind, words in fault.cause.message) == (kind, True)


@pytest.mark.parametrize(("cap", "workers"), [("1GB", 2), ("3GB", 1)])
def test_workers_are_fewer_than_cores_rather_than_too_small_for_a_table(cap, workers):
    before = set(psutil.Process().children())
    with local_workers(2, 8 << 30, Limits(memory=cap, sandbox=False)):
        assert len(set(psutil.Process().children()) - before) == workers


def test_a_units_games_are_freed_without_waiting_for_the_collector(tournament, db):
    number = tournament.create("random", "cautious", games=2, tokens=1)
    with db.read() as session:
        stored = tournaments.load(session, number)
    first, second = schedule.units(stored.plan, stored.settings, stored.seed)
    gc.disable()
    try:
        result = weakref.ref(tournament.workers.play(first).result())
        tournament.workers.play(second).result()
        assert result() is None
    finally:
        gc.enable()
