"""How strong `master` is, and how much can be won from it: python -m benchmarks.master WHAT

- `strength [GAMES]` plays it against copies of `search` at every table, and against `nash`, as
  `benchmarks.strength` does.
- `responder [MOVES]` trains one seat against three `master`, in the classic edition, for as many
  moves as `master` had at all its tables together. The responder starts from `master`'s own
  weights. What it then wins is a lower bound: a better method may win more.
- `start` times a new process, up to its first move.

Each exits 1 if a target is missed.
"""

import resource
import subprocess
import sys

import numpy as np

from benchmarks.strength import measure
from example_bots.master import bot as master
from example_bots.master.bot import Master, Networks, Situation
from example_bots.nash.bot import Nash
from example_bots.search_bot import Search
from example_bots.training.master import course
from example_bots.training.master.practice import Apprentice, Lesson, Sparring, gumbel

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
RESPONDER_RATE = 0.01  # lower than `master`'s, so as not to undo the weights that it starts from


def strength(games=4000):
    all_met = True
    for edition, opponents, target in MATCHES:
        found = measure(Master, opponents, games, edition=edition)
        met = found.win_rate >= target and found.ms_a_move <= MOST_MS_A_MOVE
        all_met &= met
        print(
            f"{edition:7} v {len(opponents)} {opponents[0].__name__:6} {found.games} games, "
            f"won {found.win_rate:.1%} ± {found.margin:.1%} (target {target:.1%}), "
            f"CPU {found.ms_a_move:.2f} ms a move: {'met' if met else 'NOT MET'}",
            flush=True,
        )
    return all_met


class AgainstMasters(Sparring):
    """The apprentice has one seat of each game, and `master` has the other three."""

    def __init__(self, games, apprentice, rng):
        super().__init__(Lesson(games, 4, "classic"), apprentice, [], rng)
        self.own_seats = np.arange(games) % 4
        self.masters = Networks.load(master.WEIGHTS, np.float32)

    def step(self):
        self.play(self.actions(self.choose))

    def actions(self, respond):
        actions, own = np.zeros(self.games.n, int), self.batch.seats == self.own_seats
        if own.any():
            actions[own] = respond(np.flatnonzero(own))
        if not own.all():
            values = self.values(self.masters, ~own)
            noise = master.TEMPERATURE * gumbel(values.shape, self.rng)
            actions[~own] = (values + noise).argmax(axis=1)
        return actions

    def values(self, networks, rows):
        situation = Situation(
            self.games.rules, self.batch.observations[rows], self.batch.clues[rows]
        )
        return networks.judge(situation, self.batch.masks[rows]).values

    def share_won(self, games_a_row):
        """By its best moves. A set number of games for each row favours no short ones."""
        self.batch = self.games.reset()
        played, won = np.zeros(self.games.n, int), 0
        while (counted := played < games_a_row).any():
            actions = self.actions(
                lambda rows: self.values(self.apprentice.networks, rows).argmax(1)
            )
            self.batch = self.games.step(actions)
            won += (self.batch.rewards[counted, self.own_seats[counted]] > 0).sum()
            played += self.batch.done
        return won / (games_a_row * self.games.n)


def responder(moves=course.MOVES, at_once=1000, games=20_000):
    rng = np.random.default_rng(1)
    apprentice = Apprentice(Networks.load(master.WEIGHTS, np.float32))
    practice = AgainstMasters(at_once, apprentice, rng)
    for _ in course.train(apprentice, [practice], moves, rng, RESPONDER_RATE):
        pass
    share = practice.share_won(games // at_once)
    margin = 1.96 * (share * (1 - share) / games) ** 0.5
    print(
        f"After {moves:,} moves, the responder won {share:.1%} ± {margin:.1%} of {games:,} games."
    )
    return share <= MOST_FOR_A_RESPONDER


def start():
    code = (
        "from example_bots.master.bot import Master, Rules; from arena_sdk.rules import Round; "
        "Master().play(Round(Rules(6), Rules().deck).view(0))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = used.ru_utime + used.ru_stime
    print(f"It started and moved in {seconds:.2f} s of CPU.")
    return seconds < MOST_SECONDS_TO_START


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (strength, responder, start)}
    if not sys.argv[1:] or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    sys.exit(not benchmarks[sys.argv[1]](*map(int, sys.argv[2:])))
