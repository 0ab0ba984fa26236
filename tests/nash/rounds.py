"""Games against nash in this process, as a review sees them, and bots with a bad habit planted."""

from arena.model.transcript import Replay, pack
from arena.workbench.review.habits import find_habits
from arena.workbench.review.share import played_rounds
from arena_sdk import Card, Move
from arena_sdk.bot import seated
from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Dealer, Game
from example_bots.nash.bot import Nash


def rounds_against_nash(bot_class, games, seed):
    rules, rounds = Rules(), []
    dealer = Dealer(seed, rules, "ab")
    for deal in range(games // 2):
        for own in (0, 1):
            bots = [
                seated(bot_class if s == own else Nash, dealer.bot_seed(deal, s)) for s in (0, 1)
            ]
            game = Game(rules, dealer.decks(deal))
            while not game.over:
                view = game.round.view(game.round.turn)
                game.choose(view.legal_moves.index(bots[view.seat].play(view)))
            rounds += played_rounds(Replay(rules, pack(game)), own, deal)
    return rounds


def habits_in(rounds):
    return find_habits([move for each in rounds for move in each.moves], len(rounds))


class RashBaron(Nash):
    found_as = "Plays the Baron while holding the Guard or Priest"

    def play(self, view):
        baron = Move(Card.BARON, 1 - view.seat)
        rash = baron in view.legal_moves and min(view.hand) <= Card.PRIEST
        return baron if rash else super().play(view)


class Forgetful(Nash):
    found_as = "Guesses another card when it has seen the opponent's"

    def play(self, view):
        move = super().play(view)
        if move.guess and move.guess is view.players[move.target].known_card:
            return self.rng.choice([each for each in view.legal_moves if each.guess])
        return move


class OwnPrince(Nash):
    found_as = "Aims the Prince at itself"

    def play(self, view):
        move = super().play(view)
        own = move.card is Card.PRINCE and Card.PRINCESS not in view.hand
        return Move(Card.PRINCE, view.seat) if own else move


PLANTED = [RashBaron, Forgetful, OwnPrince]
