"""What rating a game costs, beside `trueskill.rate`: python -m benchmarks.rating"""

import random
from collections import Counter
from time import process_time

from arena.model import Outcome
from arena.ratings.order import spread
from arena.ratings.skill import Parameters, trueskill
from arena.ratings.tallies import by_deal, finishes
from tests.simulation import board_from

GAMES, BOTS = 6000, 6


def outcomes(rng, players):
    for deal in range(GAMES // players):
        table = rng.sample(range(BOTS), players)
        for rotation in range(players):
            bots = tuple(table[rotation:] + table[:rotation])
            forms = [round(rng.gauss(bot / 4, 1), 3 if players == 2 else 0) for bot in bots]
            ranks = tuple(1 + sum(other > form for other in forms) for form in forms)
            yield Outcome(deal * players + rotation, bots, ranks)


if __name__ == "__main__":
    for players in (2, 3, 4, 6):
        games, parameters = [*outcomes(random.Random(0), players)], Parameters.for_table(players)
        started = process_time()
        board, ours = board_from(by_deal(games, players)), process_time() - started
        names, counts = {f"bot{bot}": bot for bot in range(BOTS)}, Counter()
        for table, tally in board.tallies.items():
            counts.update(dict(finishes([f"bot{bot}" for bot in table], tally)))
        fed = [*spread(counts)]
        env = trueskill.TrueSkill(**vars(parameters))
        started, teams = process_time(), dict.fromkeys(names, (env.create_rating(),))
        for bots, ranks in fed:
            teams.update(zip(bots, env.rate([teams[bot] for bot in bots], ranks), strict=True))
        theirs = process_time() - started
        apart = max(abs(board.scores[names[bot]].mu - team[0].mu) for bot, team in teams.items())
        print(
            f"{players} players: {ours / GAMES * 1e6:.0f} µs a game with tallies, "
            f"{theirs / ours:.1f} times as fast as the package; mu within {apart:.0e}"
        )
        assert apart < 1e-6
