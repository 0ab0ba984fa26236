"""Views from a few words, and games in this process."""

from functools import partial

import pytest

from arena_sdk import Bot, Card, Move
from arena_sdk.rules import IllegalMove
from arena_sdk.testing import make_view, play_games, win_rate
from example_bots.cautious_bot import Cautious
from example_bots.random_bot import Random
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


def test_a_late_turn_at_a_large_table_is_found_from_every_seats_discards():
    cards = ["handmaid", "priest prince", "baron", "guard", "guard", "priest spy"]
    discards = dict(enumerate(cards))
    view = make_view("princess guard", players=6, edition="2019", discards=discards, out=[1])
    assert [" ".join(card.name.lower() for card in p.discards) for p in view.players] == cards
    assert [player.seat for player in view.players if player.out] == [1]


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
    exported = sorted(tournament.export(1)[1:], key=lambda game: game["id"])
    refereed = [(game["seats"], game["ranks"], game["tokens"]) for game in exported]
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


class Biased(Bot):
    def __init__(self, most=5):
        self.bias = self.rng.randrange(most)

    def play(self, view):
        return view.legal_moves[(self.bias + self.rng.randrange(2)) % len(view.legal_moves)]


def test_a_factory_plays_the_games_of_its_class_even_if_it_draws_numbers_at_once():
    def games(factory):
        return play_games({"biased": factory, "cautious": Cautious}, 10, seed="made", tokens=3)

    assert games(Biased) == games(lambda: Biased()) == games(partial(Biased, 5))
    assert games(Biased) != games(partial(Biased, 2))


def test_a_factory_must_return_a_bot():
    with pytest.raises(TypeError, match="must return an instance of Bot, not <class"):
        play_games({"mine": lambda: Cautious, "cautious": Cautious})


def test_workers_play_the_same_games_and_pass_on_a_bots_error():
    class Local(Cautious):
        def play(self, view):
            return Move(Card.SPY) if view.rules.tokens == 1 else super().play(view)

    bots = {"local": Local, "made": lambda: Local(), "random": Random}
    alone = play_games(bots, 40, seed="cores", tokens=2)
    assert play_games(bots, 40, seed="cores", tokens=2, workers=2) == alone
    with pytest.raises(IllegalMove, match="played the Spy"):
        play_games(bots, tokens=1, workers=2)
    with pytest.raises(ValueError, match="None for every core"):
        play_games(bots, workers=0)


@pytest.mark.parametrize("games", [3, 60])
def test_a_win_rate_and_its_interval_are_those_of_the_standings(tournament, games):
    bots = {"cautious": Cautious, "random": Random, "random#2": Random}
    seed = f"{games} games"
    table = tournament("cautious", "random", "random", players=3, games=games, tokens=2, seed=seed)
    played = play_games(bots, games, seed=seed, tokens=2)
    for row in table["standings"]:
        expected = row["win_rate"], *row["win_rate_interval"]
        assert win_rate(played, row["bot"]) == pytest.approx(expected, abs=1e-6)


def test_a_win_rate_needs_a_bot_that_played_and_whole_deals():
    games = play_games({"one": Random, "two": Random}, 4, seed="whole", tokens=1)
    with pytest.raises(ValueError, match="the bots are 'one', 'two'"):
        win_rate(games, "mine")
    for some in games[:3], games[::2]:
        with pytest.raises(ValueError, match="each deal from every seat"):
            win_rate(some, "one")
