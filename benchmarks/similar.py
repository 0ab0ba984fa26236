"""Looks for copies among 100 quick bots, in the sandbox: python -m benchmarks.similar

The field has every built-in, five originals with a disguised copy each, four finished versions of
the tutorial's bot, twenty starters, and bots that each score moves by tables of their own.
It prints the copies that were found, any other pair that is alike, and the time.
"""

import json
import random
import resource
import subprocess
import tempfile
from pathlib import Path
from time import monotonic

from arena.builtins.bots import BUILT_IN
from tests.competition.copies import COPIES, FINISHED, STARTER, edited
from tests.intake.parcels import write
from tests.support import ARENA

BOTS = 100


def field():
    sent = {f"{name}-copy": copy for name, (_, copy) in COPIES.items()}
    sent |= {name: first for name, (first, _) in COPIES.items() if name not in BUILT_IN}
    sent |= FINISHED | {f"starter{n}": f"{STARTER}# {n}\n" for n in range(20)}
    rng = random.Random(1)
    while len(sent) + len(BUILT_IN) < BOTS:
        plays, guesses = rng.sample(range(30), 30), rng.sample(range(30), 30)
        score = f"{plays}[move.card + view.deck_size] + {guesses}[(move.guess or 0) + kept] / 30"
        sent[f"ranker{len(sent)}"] = edited(STARTER, "kept / 100", score)
    return {f"{name}.py": source for name, source in sent.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "class"), field())
        command, began = (
            [*ARENA, "bot", "similar", "class", *BUILT_IN, "--format=json"],
            monotonic(),
        )
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    seconds, used = monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    found = json.loads(done.stdout)
    alike = [pair for pair in found["pairs"] if pair["alike"]]
    wrong = [pair for pair in alike if pair["bots"][1] != f"{pair['bots'][0]}-copy"]
    print(
        f"{len(found['bots'])} bots: {seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU"
    )
    print(f"{len(alike) - len(wrong)} of {len(COPIES)} copies, other pairs: {len(wrong)}")
    print(*wrong, *found["left_out"], sep="\n")


if __name__ == "__main__":
    main()
