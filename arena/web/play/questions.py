"""The legal moves as a few small questions: which card, on whom, and with which guess."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from arena.replay.narration import a
from arena_sdk.rules import Card, Move, View

_ON_WHOM = {
    Card.GUARD: "Whose card will you guess?",
    Card.PRIEST: "Whose card will you look at?",
    Card.BARON: "With whom will you compare cards?",
    Card.PRINCE: "Who must discard their card, and draw another?",
    Card.KING: "With whom will you swap cards?",
}
_FATAL = "You would be out."


@dataclass(frozen=True)
class Answer:
    """It `leads` to the index of a legal move, to another question or, if forbidden, nowhere."""

    key: int
    label: str
    leads: "int | Question | None"
    card: Card | None = None
    note: str = ""
    unwise: bool = False


@dataclass(frozen=True)
class Question:
    prompt: str
    answers: Sequence[Answer]
    kind: str


@dataclass(frozen=True)
class Questioner:
    """Its `view` has legal moves. `name` gives a seat's."""

    view: View
    name: Callable[[int], str]

    def first(self) -> Question:
        hand = list(enumerate(self.view.hand, 1))
        if self.view.legal_moves[0].keep is None:
            answers = [self._play(key, card) for key, card in hand]
            return Question("Your turn. Play one card, and keep the other.", answers, "held")
        answers = [Answer(key, str(card), self._order(card), card) for key, card in hand]
        return Question("Keep one card. The rest go under the pile.", answers, "held")

    def _index(self, move: Move) -> int:
        return self.view.legal_moves.index(move)

    def _play(self, key: int, card: Card) -> Answer:
        targets = list(dict.fromkeys(m.target for m in self.view.legal_moves if m.card is card))
        answer = Answer(key, str(card), None, card)
        if not targets:
            return replace(answer, note="Not now: you must play the Countess.")
        if card is Card.PRINCESS:
            sure = Answer(1, "Yes, play her", self._index(Move(card)), note=_FATAL, unwise=True)
            return replace(answer, leads=Question("Give up the Princess?", [sure], "seats"))
        if targets == [None]:
            note = "Everybody else is protected: no effect." if card in _ON_WHOM else ""
            return replace(answer, leads=self._index(Move(card)), note=note)
        targets.sort(key=lambda seat: seat == self.view.seat)
        aims = [self._aim(card, target) for target in targets if target is not None]
        if aims[1:] or card is Card.PRINCE:
            return replace(answer, leads=Question(_ON_WHOM[card], aims, "seats"))
        return replace(answer, leads=aims[0].leads)

    def _aim(self, card: Card, target: int) -> Answer:
        view = self.view
        leads = self._guess(target) if card is Card.GUARD else self._index(Move(card, target))
        if target == view.seat:
            fatal = Card.PRINCESS in view.hand
            return Answer(target, "Yourself", leads, note=_FATAL * fatal, unwise=fatal)
        known = view.players[target].known_card
        return Answer(target, self.name(target), leads, note=f"Holds {a(known)}." if known else "")

    def _guess(self, target: int) -> Question:
        view, answers = self.view, []
        known = view.players[target].known_card
        for index, move in enumerate(view.legal_moves):
            if move.target == target and (guess := move.guess):
                if known:
                    possible, note = guess is known, "Seen!" if guess is known else "Not this"
                else:
                    possible, note = guess in view.unseen, f"{view.unseen[guess]} unseen"
                key = view.rules.value(guess)
                answers.append(Answer(key, str(guess), index, guess, note, not possible))
        return Question(f"Which card does {self.name(target)} hold?", answers, "guesses")

    def _order(self, kept: Card) -> int | Question:
        moves = [move for move in self.view.legal_moves if move.keep is kept]
        if not moves[1:]:
            return self._index(moves[0])
        answers = [
            Answer(key, str(move.bottom[0]), self._index(move), move.bottom[0])
            for key, move in enumerate(moves, 1)
        ]
        return Question("Which of the others should be drawn first?", answers, "held")
