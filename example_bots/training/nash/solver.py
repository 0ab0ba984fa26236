"""Compiles the C files beside this one, and gives their functions Python's types."""

import ctypes
import os
import shlex
import struct
import subprocess
import tempfile
from array import array
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

CLASSIC = (5, 2, 2, 2, 2, 1, 1, 1)
WHOLE = 64
"""A value is a share of the round, in 64ths."""

_COLUMNS, _PAIRS = 15 * 8, 8 * 8
_CURRENT, _USUAL = 0, 1


def compiled(*flags: str) -> ctypes.CDLL:
    """A library of its own, since the C keeps one graph at a time."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(__file__).with_name("responses.c"), Path(folder, "solver.so")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        # Fused multiplications would round differently from one machine to the next.
        always = ["-shared", "-fPIC", "-ffp-contract=off", "-Wno-psabi"]
        subprocess.run([*compiler, *flags, *always, source, "-o", target, "-lm"], check=True)
        library = ctypes.CDLL(str(target))
    library.best_response.restype = library.improve_responder.restype = ctypes.c_double
    library.play.restype = ctypes.c_uint64
    return library


class Solver:
    """A policy for the round that is played with `deck`, the copies of each card. It starts out
    random, and remembers recent moves only in the positions `keys`."""

    def __init__(
        self,
        keys: Sequence[int] = (),
        deck: Sequence[int] = CLASSIC,
        face_up: int = 3,
        library: ctypes.CDLL | None = None,
    ) -> None:
        self._c = library or compiled("-O3", "-march=native")
        self._deck, self._face_up = array("i", deck), face_up
        self._build(array("Q", keys))

    def train(self, iterations: int) -> None:
        """Later iterations count for more, in the regrets and still more in the average."""
        self._c.start_training()
        for number in range(1, iterations + 1):
            self._c.iterate(ctypes.c_float(number), ctypes.c_float(number**2))
        self._c.adopt_average()

    def remember_more(self, positions: int) -> None:
        """Split off the positions in which one more remembered move would tell the most."""
        keys, weights, splits = self.keys, self.weights(), array("Q", [0]) * positions
        count = self._c.best_splits(_address(splits), positions)
        self._build(keys + splits[:count])
        self._c.set_weights(_address(keys), len(keys), _address(weights), _USUAL)

    def weights(self, seldom: float = 0) -> bytearray:
        """Those of a hand that comes in fewer than about a `seldom` of rounds are rougher."""
        weights = bytearray(_COLUMNS * len(self.keys))
        self._c.get_weights(_address(weights), ctypes.c_float(seldom))
        return weights

    def adopt(self, weights: bytes | bytearray) -> None:
        self._c.set_weights(
            _address(self.keys), len(self.keys), _address(bytearray(weights)), _USUAL
        )

    def strategy(self, weights: bytearray) -> bytes:
        """What `example_bots.nash.bot.Strategy` reads."""
        steps = [later - earlier for earlier, later in pairwise([0, *self.keys])]
        return struct.pack(f"<{1 + len(steps)}Q", len(steps), *steps) + weights

    def values(self) -> bytearray:
        values = bytearray(_PAIRS * len(self.keys))
        self._c.get_values(_address(values), WHOLE)
        return values

    def best_response(self, part: int = 0, parts: int = 1) -> float:
        """The most that any player can win from the policy, as a share of rounds.

        To share the work between processes, add up the results of all the `parts`.
        """
        return float(self._c.best_response(part, parts))

    def become_responder(self, steps: int) -> float:
        """Change to a policy that beats this one. Gives the share of rounds that it would win."""
        self._c.start_training()
        shares = [self._c.improve_responder() for _ in range(steps)]
        self._c.adopt_responder()
        return float(shares[-1])

    def _build(self, keys: "array[int]") -> None:
        self._c.build(_address(self._deck), self._face_up, _address(keys), len(keys))
        self.keys = array("Q", [0]) * (ctypes.c_int.in_dll(self._c, "node_count").value - 1)
        self._c.get_keys(_address(self.keys))


def _address(buffer: "array[int] | bytearray") -> Any:
    return (ctypes.c_char * memoryview(buffer).nbytes).from_buffer(buffer)
