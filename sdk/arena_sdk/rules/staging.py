"""Finds a round that leads to a described position, by changing a deck and its moves bit by bit."""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from arena_sdk.rules.cards import Card, Rules
from arena_sdk.rules.round import Round
from arena_sdk.rules.view import View

_ATTEMPTS, _STEPS = 20, 2000
_RETRACINGS, _PATIENCE = 30, 150
_STRAYED = 5  # a round that leaves the discards is further off than most that follow them
_TEMPERATURE = 0.2  # one more thing wrong is put up with about once in 150 times


@dataclass(frozen=True)
class Scene:
    """What seat 0 is to see on its turn."""

    rules: Rules
    hand: tuple[Card, ...]
    known: Mapping[int, Card]
    protected: frozenset[int]
    out: frozenset[int]
    discards: Mapping[int, tuple[Card, ...]]
    face_up: tuple[Card, ...]
    deck_size: int | None
    tokens: tuple[int, ...]

    def __post_init__(self) -> None:
        seats = set(range(self.rules.players))
        opponents = seats - {0}
        if len(self.hand) != 2 and not (len(self.hand) == 3 and Card.CHANCELLOR in self.rules.deck):
            raise ValueError("a hand is two cards, or three after a Chancellor: 'guard princess'")
        if not (
            opponents >= {*self.known, *self.protected, *self.out} and seats >= {*self.discards}
        ):
            raise ValueError(f"the view is seat 0's, and its opponents are {sorted(opponents)}")
        if self.out == opponents or self.out & {*self.known, *self.protected}:
            raise ValueError("one opponent must be in, and one who is out has no card to protect")
        if len(self.face_up) > (3 if self.rules.players == 2 else 0):
            raise ValueError("three cards are laid face up with two players, and otherwise none")
        named = Counter([*self.hand, *self.face_up, *self.known.values()])
        named.update(card for cards in self.discards.values() for card in cards)
        for card in named - Counter(self.rules.deck):
            copies = self.rules.deck.count(card)
            raise ValueError(f"the {card} is named {named[card]} times, but the deck has {copies}")

    def distance(self, view: View) -> float:
        """How many things are not as described."""
        wrong = _differences(self.hand, view.hand)
        if self.deck_size is not None:
            wrong += abs(self.deck_size - view.deck_size)
        for player in view.players:
            seat = player.seat
            wrong += player.protected != (seat in self.protected)
            wrong += 2 * (player.out != (seat in self.out))
            wrong += (player.known_card is not None) != (seat in self.known)
            wrong += player.known_card is not self.known.get(seat)
            if seat in self.discards:
                wrong += _differences(self.discards[seat], player.discards)
        return wrong

    def may_follow(self, view: View) -> bool:
        """Whether the discards in `view` can grow into these, which are given for every seat."""
        for player in view.players:
            wanted, made = self.discards[player.seat], len(player.discards)
            gone = player.seat in self.out and made == len(wanted)
            if player.discards != wanted[:made] or player.out != gone:
                return False
        return True


@dataclass(frozen=True)
class _Script:
    """The cards that are not fixed face up, who starts, and each decision as a number below 1."""

    cards: list[Card]
    starter: int
    choices: list[float]


def stage(scene: Scene) -> View:
    """A view that fits `scene`, or `ValueError`."""
    rng = random.Random(0)  # only `random()` is used, whose sequence Python promises to keep
    if len(scene.discards) == scene.rules.players > 2:
        for attempt in range(_RETRACINGS):
            if view := _retraced(scene, -attempt % scene.rules.players, rng):
                return view
    for _ in range(_ATTEMPTS):
        script, distance = _opening(scene, rng), math.inf
        trial = script
        for _ in range(_STEPS):
            trial_distance, view = _closest(scene, trial)
            if view is not None and not trial_distance:
                return view
            if trial_distance <= distance - _TEMPERATURE * math.log(1 - rng.random()):
                script, distance = trial, trial_distance
            trial = _altered(script, scene.rules, rng)
    raise ValueError(
        "found no round that leads to this view; describe less, and mind that a known card takes "
        "a Priest, Baron or King, protection a Handmaid, and each turn a card from the pile"
    )


def _opening(scene: Scene, rng: random.Random) -> _Script:
    """A round whose first turn is seat 0's, with the hand that is wanted."""
    held, drawn = scene.hand[:2]
    rest = Counter(scene.rules.deck) - Counter([held, drawn, *scene.face_up])
    cards = sorted(rest.elements(), key=lambda _: rng.random())
    first_hand = 1 + (3 - len(scene.face_up) if scene.rules.players == 2 else 0)
    cards.insert(first_hand, held)
    cards.insert(first_hand + scene.rules.players, drawn)
    return _Script(cards, 0, [rng.random() for _ in range(2 * len(scene.rules.deck))])


def _altered(script: _Script, rules: Rules, rng: random.Random) -> _Script:
    def below(limit: int) -> int:
        return int(rng.random() * limit)

    cards, starter, choices = script.cards[:], script.starter, script.choices[:]
    for _ in range(1 + below(2)):
        kind = rng.random()
        if kind < 0.6:
            one, other = below(len(cards)), below(len(cards))
            cards[one], cards[other] = cards[other], cards[one]
        elif kind < 0.95:
            choices[below(len(cards))] = rng.random()
        else:
            starter = below(rules.players)
    return _Script(cards, starter, choices)


def _closest(scene: Scene, script: _Script) -> tuple[float, View | None]:
    """Of seat 0's turns in the round, the one most like the scene."""
    deck = [script.cards[0], *scene.face_up, *script.cards[1:]]
    current = Round(scene.rules, deck, script.starter, scene.tokens)
    least, closest = math.inf, None
    for choice in script.choices:
        if current.over or not least:
            break
        if current.turn == 0:
            view = current.view(0)
            if (distance := scene.distance(view)) < least:
                least, closest = distance, view
        current.play(current.legal_moves[int(choice * len(current.legal_moves))])
    return least, closest


def _retraced(scene: Scene, starter: int, rng: random.Random) -> View | None:
    """A quicker search for a large table, where every seat's discards say what it plays next.

    The round is followed as far as it can be, and then a card that it lacked is moved in the deck.
    """
    trial = script = replace(_opening(scene, rng), starter=starter)
    least, idle, lacking = math.inf, 0, [*scene.hand]
    while idle < _PATIENCE:
        distance, view, wanted = _followed(scene, trial)
        if not distance:
            return view
        idle = 0 if distance < least else idle + 1
        if distance <= least:
            script, least, lacking = trial, distance, wanted
        trial = replace(_altered(script, scene.rules, rng), starter=starter)
        if rng.random() < 0.7:
            cards, card = script.cards[:], lacking[int(rng.random() * len(lacking))]
            one = max(
                (at for at, each in enumerate(cards) if each is card), key=lambda _: rng.random()
            )
            other = int(rng.random() * len(cards))
            cards[one], cards[other] = cards[other], cards[one]
            trial = replace(script, cards=cards)
    return None


def _followed(scene: Scene, script: _Script) -> tuple[float, View, list[Card]]:
    """How far from the scene the round stops, the view there, and cards that might take it on."""
    current, choices = (
        Round(scene.rules, script.cards, script.starter, scene.tokens),
        iter(script.choices),
    )
    view = current.view(0)
    while True:
        owed = [scene.discards[each.seat][len(each.discards) :] for each in view.players]
        if not any(owed) and len(view.hand) == len(scene.hand):
            return scene.distance(view), view, [*scene.hand, *scene.known.values()]
        due, hands, choice = owed[current.turn][:1], current.hands, next(choices)
        moves = [move for move in current.legal_moves if move.keep or move.card in due]
        first = int(choice * len(moves))
        # A guess that hits is too rare to leave to chance.
        doomed = {(seat, *hands[seat]) for seat in scene.out if owed[seat] == hands[seat]}
        hits = [move for move in moves if (move.target, move.guess) in doomed and choice < 0.7]
        for move in [*hits, *moves[first:], *moves[:first]]:
            after = current.copy()
            after.play(move)
            if not after.over and scene.may_follow(seen := after.view(0)):
                current, view = after, seen
                break
        else:
            upcoming = [card for cards in owed for card in cards[:1]]
            lacking = list(due) if due and not moves else [*upcoming, *scene.hand]
            return _STRAYED + sum(map(len, owed)) + 0.5 * (not moves), view, lacking


def _differences(wanted: Sequence[Card], found: Sequence[Card]) -> int:
    return sum(one is not other for one, other in zip_longest(wanted, found))
