"""How strong `master` is, and how much can be won from it: python -m benchmarks.master WHAT

- `strength [GAMES]` plays it against copies of `search` at every table, and against `nash`. The
  opponents are the bots themselves, in `vector_env`, where `master` chooses the moves of many games
  at once. Seats are random, the seed is not one used for tuning, and a shared first place is a win.
- `unmet [GAMES]` does the same against bots that it never trained against, even in imitation.
- `responder [MOVES]` trains one seat against three `master`, in the classic edition, for as many
  moves as `master` had at all its tables together. The responder starts from `master`'s own
  weights. What it then wins is a lower bound: a better method may win more.
- `speed` times a new process up to its first move, and the bot's moves one at a time.

Each exits 1 if a target is missed.
"""

import resource
import subprocess
import sys
from copy import deepcopy
from functools import cache, partial

import numpy as np

from arena_sdk import Card
from arena_sdk.rules import Rules
from arena_sdk.training import vector_env
from benchmarks.strength import measure
from example_bots.greedy_bot import Greedy
from example_bots.master import bot as master
from example_bots.master.bot import Master, Networks, Situation
from example_bots.nash.bot import Nash
from example_bots.search_bot import Search
from example_bots.trained.bot import Trained
from example_bots.training.master import course
from example_bots.training.master.practice import Apprentice, Lesson, Sparring, gumbel
from tests.master.mends import Mended
from tests.workbench import tutorial

MOST_MS_A_MOVE, MOST_SECONDS_TO_START, MOST_FOR_A_RESPONDER = 2, 1, 0.28
# An edition, the opponents, and the least share of games that `master` must win.
MATCHES = [
    ("classic", [Search] * 3, 0.39),
    ("classic", [Nash], 0.48),
    ("2019", [Search], 0.58),
    *(
        (edition, [Search] * (players - 1), 1.3 / players)
        for edition in ("classic", "2019")
        for players in range(3, 7)
        if (edition, players) != ("classic", 4)
    ),
]
SEED = 2027  # not one that was used for tuning
RESPONDER_RATE = 0.01  # lower than `master`'s, so as not to undo the weights that it starts from


@cache
def shipped(rules):
    """In the trainer's precision."""
    return Networks(*([w.astype(np.float32) for w in each] for each in master.networks_for(rules)))


def values(networks, games, batch, rows=slice(None)):
    situation = Situation(games.rules, batch.observations[rows], batch.clues[rows])
    return networks.judge(situation, batch.masks[rows]).values


def masters_actions(games, batch, rng, rows=slice(None)):
    """With the chances that `Master.play` gives them."""
    worths = values(shipped(games.rules), games, batch, rows)
    worths[:, Card.PRINCESS] = -np.inf
    return (worths + master.TEMPERATURE * gumbel(worths.shape, rng)).argmax(axis=1)


def share_won(games, total, choose, seats_of):
    """With its 95% margin. A set number of games for each row favours no short ones."""
    batch, each = games.reset(seed=SEED), -(-total // games.n)
    played, won = np.zeros(games.n, int), 0
    while (counted := played < each).any():
        seats = seats_of(batch)
        batch = games.step(choose(batch))
        won += (batch.rewards[counted, seats[counted]] > 0).sum()
        played += batch.done
    share = won / (each * games.n)
    return share, 1.96 * (share * (1 - share) / (each * games.n)) ** 0.5


def against(opponents, edition, total, at_once=100):
    games = vector_env(at_once, edition=edition, opponents=opponents, clues=True)
    choose = partial(masters_actions, games, rng=np.random.default_rng(0))
    return share_won(games, total, choose, lambda batch: batch.seats)


def strength(games=4000, matches=MATCHES):
    all_met = True
    for edition, opponents, target in matches:
        total = games * 5 // 2 if opponents == [Nash] else games  # it is close, and quick
        share, margin = against(opponents, edition, total)
        all_met &= share >= target
        print(
            f"{edition:7} v {len(opponents)} {opponents[0].__name__:6} {total} games, "
            f"won {share:.1%} ± {margin:.1%} (target {target:.1%}): "
            f"{'met' if share >= target else 'NOT MET'}",
            flush=True,
        )
    return all_met


def unmet(games=2000):
    finished = tutorial.bot_class(len(tutorial.EDITS))
    tables = [[Trained], [finished], [finished] * 3, [Mended] * 3]
    return strength(games, [("classic", each, 1 / (1 + len(each))) for each in tables])


class AgainstMasters(Sparring):
    """The apprentice has one seat of each game, and `master` has the other three."""

    def __init__(self, games, apprentice, rng):
        super().__init__(Lesson(games, 4, "classic"), apprentice, [], rng)
        self.own_seats = np.arange(games) % 4

    def step(self):
        self.play(self.actions(self.batch, self.choose))

    def actions(self, batch, respond):
        actions, own = np.zeros(self.games.n, int), batch.seats == self.own_seats
        if own.any():
            actions[own] = respond(np.flatnonzero(own))
        if not own.all():
            actions[~own] = masters_actions(self.games, batch, self.rng, ~own)
        return actions

    def share_won(self, total):
        def best(batch):
            worths = partial(values, self.apprentice.networks, self.games, batch)
            return self.actions(batch, lambda rows: worths(rows).argmax(axis=1))

        return share_won(self.games, total, best, lambda _: self.own_seats)


def responder(moves=course.ALL_MOVES, games=40_000):
    rng = np.random.default_rng(1)
    apprentice = Apprentice(deepcopy(shipped(Rules(4))))
    sparring = AgainstMasters(1000, apprentice, rng)
    for _ in course.train(apprentice, [sparring], moves, rng, RESPONDER_RATE):
        pass
    share, margin = sparring.share_won(games)
    print(f"After {moves:,} moves, it won {share:.1%} ± {margin:.1%} of {games:,} games.")
    return share <= MOST_FOR_A_RESPONDER


def speed():
    code = (
        "from example_bots.master.bot import Master, Rules; from arena_sdk.rules import Round; "
        "Master().play(Round(Rules(6), Rules().deck).view(0))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = used.ru_utime + used.ru_stime
    print(f"It started and moved in {seconds:.2f} s of CPU.")
    slowest = 0
    for players, edition in (2, "classic"), (4, "classic"), (6, "2019"):
        found = measure(Master, [Greedy] * (players - 1), 60, edition=edition)
        print(f"{edition:7} {players} seats: {found.ms_a_move:.2f} ms of CPU a move")
        slowest = max(slowest, found.ms_a_move)
    return seconds < MOST_SECONDS_TO_START and slowest <= MOST_MS_A_MOVE


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (strength, unmet, responder, speed)}
    if not sys.argv[1:] or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    sys.exit(not benchmarks[sys.argv[1]](*map(int, sys.argv[2:])))
