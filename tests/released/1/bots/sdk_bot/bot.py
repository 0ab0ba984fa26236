"""Uses every name of the first release's SDK. Never edit it: it must go on working as it is."""

import random

import arena_sdk
from arena_sdk import Bot, Card, GameResult, Move, Player, RoundResult, View, run
from arena_sdk.rules import IllegalMove, Round, Rules, events
from arena_sdk.testing import make_view, play_games

FIELDS = {
    events.Dealt: "seat card",
    events.Drew: "seat card",
    events.Played: "seat card target guess",
    events.Saw: "seat target card",
    events.Compared: "seat target card target_card",
    events.Discarded: "seat card",
    events.Swapped: "seat target card target_card",
    events.Returned: "seat count bottom",
    events.Eliminated: "seat by card",
    events.Forfeited: "seat cards",
    events.Showed: "seat card",
}


def read(happenings):
    for event in happenings:
        for name in FIELDS.get(type(event), "").split():
            getattr(event, name)


class Thorough(Bot):
    concurrency = 16

    def play(self, view: View) -> Move:
        assert self.time_left >= 0
        me = view.players[view.seat]
        assert isinstance(me, Player) and me.seat == view.seat and me.tokens < view.rules.tokens
        assert not (me.out or me.protected or me.known_card) and isinstance(me.discards, tuple)
        assert len(view.face_up) == (3 if view.rules.players == 2 else 0)
        assert sum(view.unseen.values()) <= view.deck_size + view.rules.players
        read(view.events)
        guess = Round.sample(view, random.Random(0))
        assert guess.view(guess.turn) == view and guess.hands[view.seat] == view.hand
        guess.copy().play(guess.legal_moves[0])
        moves = [Move(m.card, m.target, m.guess, m.keep, m.bottom) for m in view.legal_moves]
        lowest = min(view.rules.value(move.card) for move in moves)
        return self.rng.choice([move for move in moves if view.rules.value(move.card) == lowest])

    def round_over(self, result: RoundResult) -> None:
        assert all(result.tokens[seat] for seat in result.winners) and result.seat >= 0
        assert result.spy_bonus is None or result.tokens[result.spy_bonus]
        read(result.events)

    def game_over(self, result: GameResult) -> None:
        assert result.won == (result.ranks[result.seat] == 1) and max(result.tokens) >= 0


rules = Rules(players=3, edition="2019", tokens=2)
trial = Round(rules, rules.deck, starter=1, tokens=(0, 1, 0), absent=(0,))
try:
    trial.play(Move(card=Card.PRINCESS, target=None, guess=None, keep=None, bottom=()))
except IllegalMove:
    trial.forfeit(1)
assert (trial.over, trial.winners, trial.spy_bonus) == (True, (2,), None)
assert Thorough().play(make_view("guard princess")).card is Card.GUARD
assert len(play_games({"a": Thorough, "b": Thorough}, games=2, seed="s")) == 2
assert arena_sdk.__version__

if __name__ == "__main__":
    run(Thorough)
