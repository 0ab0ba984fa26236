import random

import pytest

from arena.builtins.bots import built_in
from arena.cli.render.review import review_lines
from arena.model import Settings
from arena.model.settings import Machines
from arena.replay import values
from arena.workbench.review import match
from arena.workbench.review.examples import example_of
from arena.workbench.review.share import PlayedRound, estimate
from arena_sdk import Card, Move
from arena_sdk.testing import make_view
from example_bots.greedy_bot import Greedy
from example_bots.nash.bot import Nash
from tests.nash.rounds import PLANTED, habits_in, rounds_against_nash
from tests.support import write_bot


def fair_share(rounds):
    return estimate(rounds, [each.fair for each in rounds])


@pytest.mark.parametrize("bot", PLANTED)
def test_a_planted_habit_comes_first_with_a_position_that_shows_it(bot):
    first = habits_in(rounds_against_nash(bot, 60, "planted"))[0]
    assert first.plays.startswith(bot.found_as)
    example = example_of(first)
    view, played, better = (
        eval(code, {"make_view": make_view, "Move": Move, "Card": Card})
        for code in (example.view, example.played, example.better)
    )
    assert {played, better} <= set(view.legal_moves)
    assert played in {bot().play(view)} | {move for move in view.legal_moves if move.guess}
    assert played != better


def test_nash_takes_half_the_rounds_and_has_no_costly_habit():
    rounds = rounds_against_nash(Nash, 60, "itself")
    assert fair_share(rounds)[0] == pytest.approx(0.5, abs=0.005)
    assert habits_in(rounds) == []


def test_poor_values_widen_the_interval_but_do_not_move_it(monkeypatch):
    rounds = rounds_against_nash(Greedy, 60, "poor")
    good, narrow = fair_share(rounds)
    counted, wide = estimate(rounds, [each.counted for each in rounds])
    assert narrow < 0.6 * wide
    assert abs(good - counted) < wide
    # These values say that whoever holds the lower card is sure to win.
    monkeypatch.setattr(values, "value", lambda place, mover, waiter: mover < waiter)
    rounds = rounds_against_nash(Greedy, 60, "poor")
    assert fair_share(rounds)[1] > narrow
    assert abs(fair_share(rounds)[0] - good) < 1.5 * fair_share(rounds)[1]


def test_each_seat_counts_as_starting_half_of_the_rounds():
    rounds = [PlayedRound(deal, min(n, 1), 0, n > 0, []) for deal in range(5) for n in range(4)]
    assert fair_share(rounds) == (0.5, 0)


def test_the_interval_holds_the_true_share_95_times_in_100():
    rng, held = random.Random(0), 0
    for _ in range(600):
        luck = [rng.gauss(0, 0.1) for _ in range(10)]  # shared by the rounds of a deal
        rounds = [
            PlayedRound(deal, place, 0, rng.gauss(0.4 + luck[deal], 0.1), [])
            for deal in range(10)
            for place in (0, 1)
        ]
        share, margin = fair_share(rounds)
        held += abs(share - 0.4) < margin
    assert 0.93 < held / 600 < 0.97


def test_the_command_reviews_a_bot_that_forfeits_and_stores_nothing(arena):
    play = "assert view.hand != (Card.PRIEST, Card.KING); return view.legal_moves[-1]"
    write_bot(arena.folder / "mine.py", play)
    review = arena.json("bot", "review", "mine.py", "--games", 49, "--seed", 1, "--workers", 1)
    low, high = review["interval"]
    assert (review["bot"], review["games"]) == ("mine", 50)
    assert review["faults"]["error"] > 0
    assert 0 < low < review["round_share"] < high < 0.4
    points = [habit["points"] for habit in review["habits"]]
    assert points == sorted(points, reverse=True)
    first = "Plays the Baron, King, Countess or Princess while holding the Guard"
    assert review["habits"][0]["plays"].startswith(first)
    assert [each.name for each in arena.folder.iterdir()] == ["mine.py"]


def test_by_default_a_careless_bot_plays_on_until_the_interval_is_narrow(monkeypatch):
    monkeypatch.setattr(match, "_USUAL_GAMES", 50)
    monkeypatch.setattr(match, "_MOST_GAMES", 110)
    monkeypatch.setattr(match, "_WIDEST", 0.065)
    options, machines = match.ReviewOptions(seed="narrow"), Machines(workers=1)
    played, findings = match.play_reference(built_in("random"), Settings(), options, machines)
    assert played.games == findings.games
    assert played.games == 100
    assert findings.width <= 0.065


def test_the_command_reviews_a_bot_that_forfeits_at_a_table_that_plays_on(arena):
    write_bot(
        arena.folder / "mine.py", "assert Card.KING not in view.hand; return view.legal_moves[0]"
    )
    words = "bot", "review", "mine.py", "--players", 3, "--edition", 2019, "--games", 10
    review = arena.json(*words, "--seed", 1, "--workers", 1)
    assert (review["reference"], review["games"], review["rules"]["players"]) == ("master", 15, 3)
    mine, theirs = review["figures"], review["reference_figures"]
    assert mine["rounds_lost"]["forfeit"] == review["faults"]["error"] > 0
    assert sum(mine["rounds_by_turn_order"]) == review["rounds"]
    assert sum(theirs["rounds_by_turn_order"]) == 2 * review["rounds"]
    assert sum(mine["rounds_lost"].values()) + sum(mine["won_by_turn_order"]) == review["rounds"]
    text = "\n".join(review_lines(match.Review(**review)))
    assert "At 3 seats, 33.3% is level." in text
    assert "It is a strong player, and not a solution." in text
    assert "Its Guards that hit" in text


def test_nash_is_not_reviewed_at_a_table_where_it_cannot_play(arena):
    assert "nash plays only" in arena("bot", "review", "nash", "--players", 4, code=2).stderr


def test_a_bot_that_cannot_start_gets_no_review(arena):
    write_bot(arena.folder / "mine.py", top="import no_such_module")
    done = arena("bot", "review", "mine.py", "--workers", 1, code=1)
    assert "There is no review: mine" in done.stderr
    assert not done.stdout
