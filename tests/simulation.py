"""Made-up games between bots of known skill, for checking what the statistics claim."""

import random
from collections import Counter
from itertools import combinations
from statistics import NormalDist

from arena.model import Entrant, Outcome
from arena.ratings import sequential
from arena.ratings.intervals import Contrast
from arena.ratings.scorer import rated
from arena.ratings.sequential import Verdict
from arena.ratings.skill import Parameters
from arena.ratings.tallies import tallied
from arena.standings.ranking import Standings
from arena.tournament.compare import blocks


def every_table(bots, players, deals):
    return dict.fromkeys(combinations(range(bots), players), deals)


def skill_for(win_rate):
    """How far above its opponent a bot must be, to win so often."""
    return NormalDist().inv_cdf(win_rate) * 2**0.5


def board_from(deals, names=None):
    tallies = tallied(deals)
    names = names or {bot: f"bot{bot}" for table in tallies for bot in table}
    return rated(tallies, names, Parameters.for_table(len(next(iter(tallies)))))


def played(rng, skills, design, cards=0.3):
    return board_from(deals_of(rng, skills, design, cards))


def deals_of(rng, skills, design, cards=0.3, swings=None):
    """`design`'s deals at each table.

    A bot performs at its skill plus luck of variance 1, of which the share `cards` stays with the
    seat through a deal's rotations. `swings` multiplies the luck of some bots.
    """
    players, swings = len(next(iter(design))), swings or {}
    dealt, own, gauss = cards**0.5, (1 - cards) ** 0.5, rng.gauss
    for deal in range(max(design.values())):
        for table in (table for table, deals in design.items() if deal < deals):
            hands, games = [gauss(0, dealt) for _ in table], []
            for rotation in range(players):
                bots = table[rotation:] + table[:rotation]
                forms = [
                    skills[bot] + swings.get(bot, 1) * gauss(hands[seat], own)
                    for seat, bot in enumerate(bots)
                ]
                order = sorted(forms, reverse=True)
                games.append(Outcome(0, bots, tuple([order.index(form) + 1 for form in forms])))
            yield games


def table_of(board, contrast=Contrast.MEAN_SCORE):
    entrants = {bot: Entrant(f"bot{bot}", "0" * 64) for bot in board.scores}
    return Standings(board, entrants, contrast)


def holds_true_ranks(table, skills):
    """Whether every range holds its bot's rank; of equal bots, every rank that they share."""
    return all(
        row.rank_range[0] <= 1 + sum(skill > skills[int(row.bot[3:])] for skill in skills)
        and row.rank_range[1] >= sum(skill >= skills[int(row.bot[3:])] for skill in skills)
        for row in table.rows
    )


def coverage(runs, skills, design, contrast=Contrast.MEAN_SCORE, cards=0.3):
    """The share of runs in which all ranges were true, and the mean width of a range."""
    rng, true, width = random.Random(0), 0, 0
    for _ in range(runs):
        shuffled = rng.sample(skills, len(skills))
        table = table_of(played(rng, shuffled, design, cards), contrast)
        true += holds_true_ranks(table, shuffled)
        width += sum(row.rank_range[1] - row.rank_range[0] + 1 for row in table.rows)
    return true / runs, width / runs / len(skills)


def compared(rng, win_rate, split, margin=0.02, games=20_000):
    """A two-player comparison's verdict and games. The share `split` of deals end one all."""
    chances = [1 - win_rate - split / 2, split, win_rate - split / 2]
    scores = Counter()
    for block in blocks(games // 2):
        scores.update(rng.choices([0.0, 0.5, 1.0], chances, k=len(block)))
        if (verdict := sequential.judge(scores, margin)) is not Verdict.UNDECIDED:
            break
    return verdict, 2 * scores.total()
