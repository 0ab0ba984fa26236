"""How strong nash is, and how much can be won from it. Exits 1 if it falls short.

python -m benchmarks.nash strength [GAMES]   against each other built-in
python -m benchmarks.nash exact [PROCESSES]  the exact best response
python -m benchmarks.nash responder          one responder, against nash and search
python -m benchmarks.nash small              the method, on decks that brute force can solve
"""

import lzma
import random
import statistics
import struct
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from arena_sdk.bot import seated
from arena_sdk.rules import Round, Rules
from benchmarks.strength import measure
from example_bots.cautious_bot import Cautious
from example_bots.counting_bot import Counting
from example_bots.greedy_bot import Greedy
from example_bots.nash.bot import DECK, RANK, STRATEGY, Nash, Strategy, kept_by
from example_bots.random_bot import Random
from example_bots.search_bot import Search
from example_bots.training.nash.solver import Solver
from tests.nash import small_decks
from tests.support import ROOT

QUESTIONS, ROUNDS, STEPS = 100_000, 30_000, 4


def shipped():
    data = lzma.decompress((ROOT / "example_bots/nash/weights.xz").read_bytes())
    solver, weights = (
        Solver(STRATEGY.keys),
        bytearray(data[struct.calcsize("Q") * (1 + STRATEGY.size) :]),
    )
    assert solver.keys == STRATEGY.keys
    solver.adopt(weights)
    return solver, weights


def strength(games=10_000):
    timed = "import time, example_bots.nash.bot; print(time.process_time())"
    start = float(subprocess.check_output([sys.executable, "-c", timed]))
    print(f"It starts in {start:.2f}s of CPU, with Python and the SDK.")
    met = start < 1
    for opponent in Search, Counting, Greedy, Cautious, Random:
        many, least = (games, 0.55) if opponent is Search else (games // 5, 0.5)
        found = measure(Nash, [opponent], many, seed="not used for tuning")
        met &= found.win_rate >= least and found.ms_a_move < 2
        print(
            f"v {opponent.__name__:8} {found.games} games, won {found.win_rate:.1%} ± "
            f"{found.margin:.1%}, CPU {found.ms_a_move:.3f} ms a move, "
            f"at most {found.longest_ms:.1f}",
            flush=True,
        )
    return met


def part_of_exact(part, parts):
    return shipped()[0].best_response(part, parts), time.process_time()


def exact(processes=2):
    with ProcessPoolExecutor(processes) as pool:
        parts = list(pool.map(part_of_exact, range(processes), [processes] * processes))
    share, seconds = map(sum, zip(*parts, strict=True))
    print(f"The best response to nash takes {share:.3%} of rounds. Found in {seconds:.0f}s of CPU.")
    return share <= 0.52


def new_round(rng, number):
    return Round(Rules(), rng.sample(DECK, len(DECK)), number % 2)


def ask_search(weights):
    """Overwrites `weights` with search's moves in the positions that it meets most readily."""
    rng, asked, number = random.Random("questions"), {}, 0
    search, nash = seated(Search, 0), seated(Nash, 0)
    while len(asked) < QUESTIONS:
        current, number = new_round(rng, number), number + 1
        while not current.over:
            view = current.view(current.turn)
            if view.seat == 0:
                current.play(
                    rng.choice(view.legal_moves) if rng.random() < 0.1 else nash.play(view)
                )
                continue
            *_, (position, place) = STRATEGY.follow(view)
            if (question := (place, *sorted(view.hand))) not in asked:
                asked[question] = move = search.play(view)
                for each in (*view.legal_moves, move):
                    column = 8 * position.number(each, 1) + RANK[kept_by(each, view)] - 9
                    if column < 120:  # the Princess has none
                        weights[column * STRATEGY.size + place] = 32 * (each is move)
            current.play(asked[question])


def share_of_rounds(bot, opponent):
    rng, shares = random.Random("rounds"), []
    for number in range(ROUNDS):
        current = new_round(rng, number)
        while not current.over:
            current.play((bot, opponent)[current.turn].play(current.view(current.turn)))
        shares.append((0 in current.winners) / len(current.winners))
    return statistics.fmean(shares), 1.96 * statistics.stdev(shares) / ROUNDS**0.5


def responder():
    """It takes its opponent for nash, except where it has asked and been told otherwise."""
    (solver, weights), shares = shipped(), {}
    for opponent in Nash, Search:
        if opponent is Search:
            ask_search(weights)
        solver.adopt(weights)
        hoped = solver.become_responder(STEPS)
        bot = seated(Nash, 1)
        bot.strategy = Strategy(solver.strategy(solver.weights()))
        shares[opponent], margin = share_of_rounds(bot, seated(opponent, 2))
        print(
            f"The responder to {opponent.__name__} takes {shares[opponent]:.2%} ± {margin:.2%} of "
            f"{ROUNDS} rounds, and exactly {hoped:.2%} from its model.",
            flush=True,
        )
    own, margin = share_of_rounds(seated(Nash, 1), seated(Search, 2))
    print(f"nash takes {own:.2%} ± {margin:.2%} from Search.")
    return shares[Nash] < shares[Search] > own


def small():
    met = True
    for copies in (2, 1, 2, 0, 1, 0, 0, 1), (1, 1, 0, 1, 1, 1, 1, 1):
        solver = Solver(deck=copies, face_up=0)
        for iterations in 1, 1000:
            solver.train(iterations)
            brute, ours = small_decks.best_response(solver, copies), solver.best_response()
            print(f"{copies}, {iterations} iterations: {ours:.4%}; by brute force {brute:.4%}")
            met &= abs(ours - brute) < 1e-5
            for _ in range(3):
                solver.remember_more(10_000)
    return met


if __name__ == "__main__":
    chosen = {each.__name__: each for each in (strength, exact, responder, small)}[sys.argv[1]]
    sys.exit(not chosen(*map(int, sys.argv[2:])))
