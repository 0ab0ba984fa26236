import re

import psutil
import pytest

from arena.launch import probe
from arena.replay.commentary import Commentary
from arena.workbench import human
from arena_sdk import Card, Move
from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Dealer, Game
from arena_sdk.testing import make_view
from tests.support import write_bot

TALKER = """
move = self.rng.choice([move for move in view.legal_moves if move.card is not Card.PRINCESS])
print("secret", move.card, "\\x1b[2J")
return move
"""
FAREWELL = "def game_over(self, result):\n    print('farewell')"


@pytest.fixture
def before():
    """This process's children, with the template, which lasts as long as it does."""
    probe.warm_up()
    return set(psutil.Process().children())


def test_prints_stand_before_the_moves_that_they_chose(arena, before):
    write_bot(arena.folder / "talker.py", TALKER, more=FAREWELL)
    told = arena("play", "talker.py", "--players", 3, "--tokens", 2, "--seed", "a").stdout
    assert "Seats: 0 talker, 1 greedy, 2 greedy#2." in told
    pairs = re.findall(r"\[talker\] secret (\w+) \\x1b\[2J\n +\d+  talker plays \w+ (\w+)", told)
    assert len(pairs) == told.count("talker plays") > 2
    assert all(printed == played for printed, played in pairs)
    assert told.endswith("the game.\n        [talker] farewell\n")
    assert not any(arena.folder.glob("*.db"))
    assert set(psutil.Process().children()) <= before


def test_a_seed_repeats_a_game_in_which_a_crash_is_a_forfeit(arena):
    write_bot(arena.folder / "dies.py", "os._exit(3)")
    words = ("play", "dies.py", "random", "--sandbox", "off")
    game = arena.json(*words)
    assert arena.json(*words, "--seed", game["seed"]) == game
    forfeit = game["rounds"][-1]["events"][-1]
    assert (forfeit["kind"], forfeit["seat"], forfeit["fault"]) == ("forfeited", 0, "crash")
    assert game["ranks"] == [2, 1]


def test_a_human_plays_a_whole_game_and_sees_only_their_seat(arena):
    write_bot(arena.folder / "talker.py", TALKER, more=FAREWELL)
    typed = "nonsense\n\n0\n99\n²\n" + "1\n" * 200
    told = arena("play", "talker.py", "human", "--tokens", 2, "--seed", "b", input=typed).stdout
    assert told.count("Type a number") == 5
    assert "human plays" in told and told.endswith("wins the game.\n")
    assert "secret" not in told and "farewell" not in told
    assert set(re.findall(r"talker (?:draws|is dealt) (.*)\.", told)) == {"a card"}
    assert "a card" not in re.findall(r"human (?:draws|is dealt) (.*)\.", told)


def test_the_end_of_input_ends_the_game_and_its_bots(arena, before):
    assert "You left the table" in arena("play", "human", "random").stdout
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        (["guard cy", "KING"], Move(Card.GUARD, 2, Card.KING)),
        (["prince", "prince themselves"], Move(Card.PRINCE, 0)),
        (["1", "prince"], Move(Card.GUARD, 1, Card.PRINCE)),
    ],
)
def test_a_human_picks_by_number_or_by_words(monkeypatch, typed, move):
    replies = iter(typed)
    monkeypatch.setattr("builtins.input", lambda _: next(replies))
    assert human.ask(make_view("guard prince", players=3), ["al", "bo", "cy"]) == move


def test_a_bot_that_cannot_start_stops_the_game_with_its_output(arena):
    write_bot(arena.folder / "broken.py", top="import no_such_module")
    done = arena("play", "broken.py", code=1)
    assert "broken could not start" in done.stderr and "no_such_module" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("human human", "Only one seat"),
        ("random random random --players 2", "3 are named"),
        ("random " * 7, "6 at most"),
        ("human --format json", "--format"),
        ("gredy", "Did you mean 'greedy'?"),
    ],
)
def test_a_table_that_cannot_be_is_refused(arena, words, said):
    assert said in arena("play", *words.split(), code=2).stderr


@pytest.mark.parametrize("seat", [None, 0, 2])
def test_commentary_tells_each_event_once_and_numbers_each_decision(seat):
    rules, names = Rules(3, "2019"), ["al", "bo", "cy"]
    for deal in range(10):
        game = Game(rules, Dealer("told", rules, names).decks(deal))
        commentary = Commentary(game, names, seat)
        lines = list(commentary.news())
        while not game.over:
            if len(game.choices) == 9 + deal:
                game.forfeit()
            else:
                game.choose((deal + len(game.choices)) % len(game.round.legal_moves))
            lines += commentary.news()
        told = [event for each in commentary.rounds for event in each.events]
        seen = [each.events if seat is None else each.view(seat).events for each in game.ended]
        assert [(each["kind"], each["seat"], each.get("card")) for each in told] == [
            (type(event).__name__.lower(), event.seat, card and card.name.lower())
            for happened in seen
            for event in happened
            for card in [getattr(event, "card", None)]
        ]
        numbers = [
            each["move"] for each in told if each["kind"] in ("played", "returned", "forfeited")
        ]
        assert numbers == list(range(1, len(game.choices) + 1))
        assert commentary.rounds[-1].tokens == game.tokens
        assert not any("None" in line for line in lines)
