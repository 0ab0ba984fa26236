"""What the referee promises a bot, over each transport."""

from pathlib import Path

import pytest

from arena.builtins.bots import built_in
from arena.intake.snapshot import from_files
from arena.model import Entrant, FaultKind, Unit
from arena.tournament.workers.interface import admit
from tests.referee import conformant
from tests.support import configured

MANIFESTS = {
    "grpc": "",
    "stdio": 'protocol = "stdio"\nnotices = ["gamesEnded", "roundsEnded", "timeUp"]',
}
both = pytest.mark.parametrize("protocol", MANIFESTS)


@pytest.fixture
def play(workers, request):
    """Returns the games, the faults, all of which must be the bot's own, and its activity."""

    def play(protocol, behaviour, games, **flags):
        manifest = f'command = "python conformant.py"\nconcurrency = 4\n{MANIFESTS[protocol]}'
        source = Path(conformant.__file__).read_bytes()
        files = {"bot.toml": manifest.encode(), "conformant.py": source}
        bots = {"a": from_files("a", files), "b": built_in("cautious")}
        settings = configured(tokens=behaviour, **{"move_time": "200ms", **flags})
        assert not admit(bots, settings.limits, workers)
        entrants = tuple(Entrant(name, bot.digest) for name, bot in bots.items())
        seed = f"{request.node.originalname} {behaviour}"
        result = workers.play(Unit(seed, settings, entrants, 0, 0, range(games))).result()
        assert (len(result.games), result.withdrawals) == (games, ())
        faults = [(game, fault) for game in result.games for fault in game.faults]
        assert all(game.seats[fault.seat] == 0 for game, fault in faults)
        return result.games, [fault.cause for _, fault in faults], result.activities[0]

    return play


def test_a_slow_starter_plays_the_same_games_over_both_and_hears_what_it_asked_for(play):
    (games, faults, grpc), (same, _, stdio) = (play(way, conformant.WELL, 8) for way in MANIFESTS)
    assert (games, faults, grpc.moves) == (same, [], stdio.moves)
    for activity in (grpc, stdio):
        assert "heard of a round" in activity.output
        assert "heard of a game" in activity.output


@both
def test_a_late_answer_is_discarded_and_costs_one_game_and_counts_as_no_restart(play, protocol):
    _, (fault,), activity = play(protocol, conformant.LATE, 4)
    assert (fault.kind, fault.restarted) == (FaultKind.TIMEOUT, False)
    assert "heard of the time" in activity.output


@both
def test_an_index_past_the_moves_costs_one_game_and_no_restart(play, protocol):
    _, (fault,), _ = play(protocol, conformant.OUT_OF_RANGE, 4)
    assert (fault.kind, fault.restarted) == (FaultKind.ILLEGAL, False)


@both
def test_a_crash_that_no_turn_repeats_costs_nothing_and_changes_no_game(play, protocol):
    play(protocol, conformant.ARMS, 1)
    games, faults, activity = play(protocol, conformant.CRASHES_IF_ARMED, 12)
    assert games == play(protocol, conformant.CRASHES_IF_ARMED, 12)[0]
    assert (faults, [cause.kind for cause in activity.unexplained]) == ([], [FaultKind.CRASH])


@both
def test_a_crash_on_its_only_turn_costs_that_game_and_quotes_the_log(play, protocol):
    _, (fault,), _ = play(protocol, conformant.CRASHES, 1)
    assert fault.message == "exited with status 1: it all went wrong"


@both
def test_a_bot_that_stays_silent_is_ended(play, protocol):
    _, (fault,), _ = play(protocol, conformant.FREEZES, 1)
    assert (fault.kind, fault.restarted) == (FaultKind.TIMEOUT, True)
    assert ("flush" in fault.message) == (protocol == "stdio")


@both
def test_the_cap_on_memory_holds(play, protocol):
    _, (fault,), _ = play(protocol, conformant.HOARDS, 1, memory="100MB", move_time="5s")
    assert fault.kind is FaultKind.RESOURCE
