"""Games against master in this process, as a review sees them, and bad habits to plant in it.

A player here is a function of a view and of master's own move. All the games step together, since
master scores many views for little more than one.
"""

import math
import random

from arena.builtins.master import appraised
from arena.model.transcript import pack
from arena.workbench.review.match import ReviewSoFar
from arena_sdk import Card, Move
from arena_sdk.rules import Round, Rules
from arena_sdk.rules.engine import Dealer, Game
from example_bots.counting_bot import Counting
from example_bots.master.bot import TEMPERATURE, chance_of_game, stakes

FOUR = Rules(4)


def masters_move(turn, rng):
    moves = turn.view.legal_moves
    weights = [math.exp((turn.worth(move) - turn.worth(turn.best)) / TEMPERATURE) for move in moves]
    return rng.choices(moves, weights)[0]


def findings_against_master(player, games, seed, rules=FOUR):
    dealer, findings = Dealer(seed, rules, "abcdef"[: rules.players]), ReviewSoFar(rules)
    tables = [
        (Game(rules, dealer.decks(deal)), own, deal, random.Random(f"{seed} {deal}"))
        for deal in range(games // rules.players)
        for own in range(rules.players)
    ]
    while live := [table for table in tables if not table[0].over]:
        turns = appraised([game.round.view(game.round.turn) for game, *_ in live])
        for (game, own, _, rng), turn in zip(live, turns, strict=True):
            view, move = turn.view, masters_move(turn, rng)
            game.choose(view.legal_moves.index(player(view, move) if view.seat == own else move))
    for game, own, deal, _ in tables:
        findings.add(pack(game), own, deal)
    return findings


def itself(view, move):
    return move


def counting(view, move):
    return Counting().play(view)


def rash_baron(view, move):
    barons = [each for each in view.legal_moves if each.card is Card.BARON]
    rash = barons and move.card is not Card.BARON and min(view.hand) <= Card.PRIEST
    return barons[0] if rash else move


def forgetful(view, move):
    if move.guess and move.guess is view.players[move.target].known_card:
        return move._replace(guess=Card.BARON if move.guess is Card.PRIEST else Card.PRIEST)
    return move


def own_prince(view, move):
    own = move.card is Card.PRINCE and Card.PRINCESS not in view.hand
    return Move(Card.PRINCE, view.seat) if own else move


PLANTED = {
    rash_baron: "Plays the Baron while holding the Guard",
    forgetful: "Guesses another card when it has seen the opponent's",
    own_prince: "Aims the Prince at itself",
}


def estimated_and_real_costs(player, rounds, seed, rules=FOUR):
    """For each move that master would not make: what it says that the move costs, and what it did.

    The round is played on twice by master, after that move and after its own. The real costs are
    the differences in what the two endings are worth to the game, and in their share of the round.
    """
    rng, seats = random.Random(seed), range(rules.players)
    live = [
        Round(rules, rng.sample(rules.deck, len(rules.deck)), rng.choice(seats), tokens)
        for tokens in (
            [int(rules.tokens * rng.random() ** 2) for _ in seats] for _ in range(rounds)
        )
    ]
    forks = []
    while live := [current for current in live if not current.over]:
        for current, turn in zip(live, _turns(live), strict=True):
            move = masters_move(turn, rng)
            if current.turn == 0 and not turn.would_play(move := player(turn.view, move)):
                pair = current.copy(), current.copy()
                pair[0].play(turn.best)
                pair[1].play(move)
                forks.append((turn, move, pair))
            current.play(move)
    live = [current for *_, pair in forks for current in pair]
    while live := [current for current in live if not current.over]:
        for current, turn in zip(live, _turns(live), strict=True):
            current.play(turn.best)
    for turn, move, (good, bad) in forks:
        _, stake, *_ = stakes(*_needs(turn.view))
        game = chance_of_game(*_needs(good.view(0))) - chance_of_game(*_needs(bad.view(0)))
        shares = [(0 in ended.winners) / len(ended.winners) for ended in (good, bad)]
        yield turn.par - turn.worth(move), game / stake, shares[0] - shares[1]


def _turns(rounds):
    for start in range(0, len(rounds), 250):
        yield from appraised([each.view(each.turn) for each in rounds[start : start + 250]])


def _needs(view):
    return [view.rules.tokens - player.tokens for player in view.players]
