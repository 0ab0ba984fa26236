"""The example bots' order, over 2,000 games a table: python -m tests.benchmarks.strength"""

import tempfile
from pathlib import Path

from tests.support import Arena

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        arena = Arena(Path(folder))
        arena("tournament", "run", "--games", 2000, "--seed", "strength")
        print(arena("tournament", "show", 1).stdout)
        order = [row["bot"] for row in arena.json("ratings")["standings"]]
        assert order == ["counting", "greedy", "cautious", "random"], order
