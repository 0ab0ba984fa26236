"""Plays the network that example_bots/training/ppo.py trained, with numpy alone."""

from pathlib import Path

import numpy as np

from arena_sdk import Bot, Move, View, run
from arena_sdk.training import action_mask, encode, to_move

with np.load(Path(__file__).with_name("policy.npz")) as saved:
    *HIDDEN, LAST = [(saved[f"weight{n}"], saved[f"bias{n}"]) for n in range(len(saved) // 2)]


class Trained(Bot):
    def play(self, view: View) -> Move:
        if view.rules.players != 2:
            raise ValueError("this policy was trained for two players")
        values = encode(view)
        for weight, bias in HIDDEN:
            values = np.tanh(weight @ values + bias)
        weight, bias = LAST
        scores = np.where(action_mask(view), weight @ values + bias, -np.inf)
        return to_move(view, scores.argmax())


if __name__ == "__main__":
    run(Trained)
