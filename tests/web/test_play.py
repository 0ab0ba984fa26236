"""/play: what it shows, what it keeps back, and its limits."""

import asyncio
import re
from itertools import product
from random import Random

import psutil
import pytest
from fastapi.testclient import TestClient
from markupsafe import Markup

from arena.builtins.bots import BUILT_IN
from arena.builtins.sparring import Sparring
from arena.errors import Failure
from arena.web.app import create_app
from arena.web.entry.venue import Venue
from arena.web.play import games
from arena.web.play.games import PracticeGames
from arena.web.play.questions import Question, Questioner
from arena.web.play.scenes import TableScene
from arena.web.play.story import Storyteller
from arena.web.rationing import TooOften
from arena_sdk.rules import Card, Round, Rules, engine, events
from arena_sdk.testing import make_view
from tests.server.support import quick_hosting
from tests.web.crawling import words_of

TABLES = list(product((2, 3, 4, 5, 6), ("classic", "2019")))


class Person(TestClient):
    def __init__(self, app):
        super().__init__(app)
        self.proof = re.search('name="proof" value="(.*?)"', self.get("/play").text)[1]

    def fill_in(self, path, **fields):
        return self.post(str(path), data={"proof": self.proof, **fields})

    def begin(self):
        return self.fill_in("/play", opponent="random")


async def first_move(name, view):
    return 0


def site(db, rules, choose=first_move):
    practice = PracticeGames(rules, choose)
    return create_app(db, Venue(quick_hosting(), None, None, practice, "", Markup(), None, None))


def random_game(rules, seed):
    game, rng = engine.Game(rules, engine.Dealer(str(seed), rules, ()).decks(0)), Random(seed)
    while not game.over:
        game.choose(rng.randrange(len(game.round.legal_moves)))
    return game


def deck_of(current):
    aside, pile = engine.undrawn(current)
    taken = [each.card for each in current.events if isinstance(each, events.Dealt | events.Drew)]
    return bytes([aside, *current.view(0).face_up, *taken, *pile][: len(current.rules.deck)])


@pytest.mark.parametrize(("players", "edition"), TABLES)
def test_no_response_depends_on_a_card_that_the_seat_has_not_seen(
    db, monkeypatch, players, edition
):
    """Each round has a twin, with the same view from the seat, and all else dealt afresh."""
    rules, script = Rules(players, edition, 2 if players < 4 else 1), []

    async def scripted(name, view):
        return view.legal_moves.index(script.pop(0))

    person = Person(site(db, rules, scripted))

    def responses(rounds):
        monkeypatch.setattr(games, "shuffles", lambda _: map(deck_of, rounds))
        script[:] = [move for each in rounds for view, move in each.history() if view.seat]
        steps = []
        for each in rounds:
            steps += [
                view.legal_moves.index(move) for view, move in each.history() if not view.seat
            ]
            steps.append(0)
        seen = [table := person.begin()]
        seen += [person.fill_in(table.url, step=n, move=move) for n, move in enumerate(steps)]
        assert not script and "the game" in words_of(seen[-1])
        key = table.url.path.removeprefix("/play/")
        return [
            (one.status_code, sorted(one.headers), one.text.replace(key, ""))
            for each in seen
            for one in (*each.history, each)
        ]

    real, rng = random_game(rules, players).ended, Random(0)
    twins = [Round.sample(each.view(0), rng) for each in real]
    assert list(map(deck_of, real)) != list(map(deck_of, twins))
    assert responses(real) == responses(twins)
    assert person.cookies and len(person.cookies) == 1


@pytest.mark.parametrize(("players", "edition"), TABLES)
def test_every_scene_is_true_and_offers_just_the_legal_moves(players, edition):
    def offered(question):
        for leads in (each.leads for each in question.answers if each.leads is not None):
            yield from offered(leads) if isinstance(leads, Question) else [leads]

    rules, teller = Rules(players, edition), Storyteller("bot", players)
    for seed in range(4):
        game, rng = engine.Game(rules, engine.Dealer(str(seed), rules, ()).decks(0)), Random(seed)
        while not game.over:
            current = game.round
            if (view := current.view(0)).legal_moves:
                indexes = set(offered(Questioner(view, teller.name).first()))
                assert indexes == set(range(len(view.legal_moves)))
            game.choose(rng.randrange(len(current.legal_moves)))
            scene = TableScene(current.view(0), 1, current.winners, current.spy_bonus, ())
            for shown, held in zip(scene.hands, current.hands, strict=True):
                assert len(shown) == len(held) and set(shown) <= {None, *held}
            assert "None" not in str(teller.turns(scene))


def test_a_newcomer_is_told_why_a_card_is_forbidden_useless_or_fatal():
    def answers(hand, **more):
        return Questioner(make_view(hand, **more), str).first().answers

    assert [(each.leads, each.note) for each in answers("king countess")] == [
        (None, "Not now: you must play the Countess."),
        (0, ""),
    ]
    prince, princess = answers("prince princess")
    assert prince.leads.answers[-1].note == princess.leads.answers[0].note == "You would be out."
    guesses = answers("guard baron", known={1: "king"})[0].leads.answers
    assert [each.card for each in guesses if not each.unwise] == [Card.KING]


def test_a_form_from_elsewhere_a_second_click_and_a_bad_move_change_nothing(db):
    person = Person(app := site(db, Rules()))
    table = person.begin()
    for path, fields in (("/play", {"opponent": "random"}), (table.url, {"step": 0, "move": 0})):
        for proof in ("", Person(app).proof):
            assert person.fill_in(path, **fields, proof=proof).status_code == 403
    for move in (-1, 99, "", "x", "9" * 5000):
        assert person.fill_in(table.url, step=0, move=move).status_code == 400
    assert person.fill_in("/play", opponent="os").status_code == 400
    assert person.get(table.url).text == table.text
    once = person.fill_in(table.url, step=0, move=0).text
    assert table.text != once == person.fill_in(table.url, step=0, move=0).text


def test_a_new_game_takes_the_place_of_the_last(db):
    person = Person(site(db, Rules()))
    first, second = person.begin().url, person.begin().url
    gone = person.fill_in(first, step=0, move=0)
    assert gone.status_code == 404 and "has been cleared away" in gone.text
    assert f'href="{second.path}"' in gone.text


def test_games_are_limited_in_number_and_in_lifetime(monkeypatch):
    now = 0
    monkeypatch.setattr(games, "monotonic", lambda: now)
    practice = PracticeGames(Rules(), first_move)
    keys = [practice.begin("random", "a class") for _ in range(games.MOST_FOR_AN_ADDRESS)]
    with pytest.raises(TooOften, match="300s"):
        practice.begin("random", "a class")
    with pytest.raises(TooOften):
        for address in range(games.MOST_GAMES):
            keys.append(practice.begin("random", str(address)))
    assert len(keys) == games.MOST_GAMES

    now = games.CROWDED_IDLE_SECONDS
    practice.find(keys[0]).step(0, 0)
    practice.begin("random", "late")
    assert [key for key in keys if not practice.find(key)] == [keys[1]]
    now = games.IDLE_SECONDS
    assert list(filter(practice.find, keys)) == [keys[0]]
    while (game := practice.find(keys[0])) and now <= games.LIFE_SECONDS:
        game.touched, now = now, now + 60
    assert now == games.LIFE_SECONDS


def test_a_game_goes_on_after_its_opponent_failed_to_move(db, monkeypatch):
    troubles = [Failure("It ended.")]

    async def faltering(name, view):
        if troubles:
            raise troubles.pop()
        return 0

    monkeypatch.setattr(games, "shuffles", lambda rules: iter([bytes(rules.deck)] * 2))
    person = Person(site(db, Rules(), faltering))
    table = person.begin().url
    assert person.fill_in(table, step=0, move=1).status_code == 503
    assert "random plays a Priest on you" in words_of(person.get(table))


def test_the_built_ins_think_in_a_humbler_process_which_is_replaced_if_it_dies():
    sparring, view = Sparring(), make_view("guard baron", known={1: "king"})

    def move(name):
        return view.legal_moves[asyncio.run(sparring.choose(name, view))]

    try:
        assert move("greedy").guess is Card.KING
        assert psutil.Process(sparring.process.pid).nice() == min(19, psutil.Process().nice() + 10)
        sparring.process.kill()
        with pytest.raises(Failure):
            move("greedy")
        assert all(map(move, BUILT_IN))
        process = sparring.process
    finally:
        sparring.close()
    assert process.poll() is not None
