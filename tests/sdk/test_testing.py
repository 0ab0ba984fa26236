"""Views from a few words, and games in this process."""

import pytest

from arena_sdk import Bot, Card, Move
from arena_sdk.rules import IllegalMove
from arena_sdk.testing import make_view, play_games
from example_bots.cautious_bot import Cautious
from tests.support import write_bot


def test_a_hand_alone_gives_the_first_turn_of_a_round():
    view = make_view("Guard, princess")
    assert (view.seat, view.hand, view.deck_size) == (0, (Card.GUARD, Card.PRINCESS), 9)
    assert Move(Card.GUARD, 1, Card.KING) in view.legal_moves
    assert view == make_view("guard princess")


def test_a_view_is_as_described_and_no_more():
    view = make_view(
        "baron king", players=4, known={1: "priest"}, protected=[2], out=[3], tokens=[0, 1, 2, 3]
    )
    assert [(p.known_card, p.protected, p.out, p.tokens) for p in view.players] == [
        (None, False, False, 0),
        (Card.PRIEST, False, False, 1),
        (None, True, False, 2),
        (None, False, True, 3),
    ]
    assert view.legal_moves == (Move(Card.BARON, 1), Move(Card.KING, 1))


def test_discards_and_the_pile_can_be_described():
    view = make_view("guard baron", discards={1: "guard countess"}, face_up="king", deck_size=5)
    assert view.players[1].discards == (Card.GUARD, Card.COUNTESS)
    assert (view.face_up[0], view.deck_size) == (Card.KING, 5)


def test_a_hand_of_three_is_a_chancellors_second_decision():
    view = make_view("spy king princess", edition="2019")
    assert {move.keep for move in view.legal_moves} == {Card.SPY, Card.KING, Card.PRINCESS}


@pytest.mark.parametrize(
    ("hand", "more", "complaint"),
    [
        ("guard", {}, "a hand is two cards"),
        ("guard spy", {}, "classic edition has no 'spy'; its cards are guard, priest"),
        ("guard king", {"known": {1: "king"}}, "King is named 2 times, but the deck has 1"),
        ("guard king", {"protected": [2]}, r"its opponents are \[1\]"),
        ("guard king", {"out": [1]}, "one opponent must be in"),
        ("guard king", {"players": 3, "face_up": "baron"}, "with two players"),
        ("guard king", {"known": {1: "baron"}, "deck_size": 9}, "found no round"),
    ],
)
def test_an_impossible_view_is_refused_with_the_reason(hand, more, complaint, monkeypatch):
    monkeypatch.setattr("arena_sdk.rules.staging._ATTEMPTS", 1)
    with pytest.raises(ValueError, match=complaint):
        make_view(hand, **more)


@pytest.mark.parametrize("rules", [{"edition": "classic"}, {"edition": "2019", "players": 3}])
def test_games_in_this_process_are_the_referees_games(tournament, tmp_path, rules):
    """The bot's moves hang on its `rng`, and on when it hears of each round."""
    path = write_bot(
        tmp_path / "moody.py",
        "return view.legal_moves[(self.mood + self.rng.randrange(2)) % len(view.legal_moves)]",
        more="""
        def __init__(self):
            self.mood = self.rng.randrange(9)
        def round_over(self, result):
            self.mood += len(result.events) + self.rng.randrange(9)
        """,
    )
    names = {}
    exec(path.read_text().replace("run(Tested)", ""), names)
    bots = {"moody": names["Tested"], "cautious": Cautious}
    if rules.get("players") == 3:
        bots["cautious#2"] = Cautious
    tournament(path, *["cautious"] * (len(bots) - 1), seed="same", games=11, tokens=3, **rules)
    refereed = [(game["seats"], game["ranks"], game["tokens"]) for game in tournament.export(1)[1:]]
    played = [
        (sorted(game, key=lambda name: game[name].seat), [*result.ranks], [*result.tokens])
        for game in play_games(bots, 11, seed="same", tokens=3, edition=rules["edition"])
        for result in [game["moody"]]
    ]
    assert len(played) == 12
    assert played == refereed


def test_a_bot_hears_of_every_round_and_then_of_the_game():
    heard = []

    class Listener(Cautious):
        def round_over(self, result):
            heard.append(result)

        def game_over(self, result):
            heard.append(result)

    first, _ = play_games({"listener": Listener, "cautious": Cautious}, 1, seed="hooks")
    end = heard.index(first["listener"])
    assert heard[end - 1].tokens == heard[end].tokens
    assert sum(len(result.winners) for result in heard[:end]) == sum(heard[end].tokens)


def test_an_illegal_move_is_raised_with_the_bots_name_and_the_rule():
    class Cheat(Bot):
        def play(self, view):
            return Move(Card.SPY)

    with pytest.raises(IllegalMove, match="cheat played the Spy while holding"):
        play_games({"cheat": Cheat, "cautious": Cautious}, seed="cheat")


@pytest.mark.parametrize("bots", [[Cautious, Cautious], {"a": Cautious(), "b": Cautious}])
def test_bots_must_be_named_classes(bots):
    with pytest.raises(TypeError, match="a name and a class"):
        play_games(bots)
