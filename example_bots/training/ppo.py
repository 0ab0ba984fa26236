"""Trains the policy of example_bots/trained: python -m example_bots.training.ppo FILE [STEPS]

It needs the `train` extra, and `pip install sb3-contrib`.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from arena_sdk import Bot
from arena_sdk.training import gym_env
from example_bots.counting_bot import Counting
from example_bots.greedy_bot import Greedy


class RewardTokens(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Rewards each gain in the lead. The game's result comes too late to say which move won it."""

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**options)
        self.lead = lead(info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        before, self.lead = self.lead, lead(info)
        return observation, self.lead - before, terminated, truncated, info


def lead(info: dict[str, Any]) -> float:
    return float(info["tokens"][info["seat"]] - info["tokens"][1 - info["seat"]])


def against(opponent: Callable[[], Bot]) -> RewardTokens:
    return RewardTokens(gym_env([opponent]))


def train(steps: int) -> MaskablePPO:
    torch.set_num_threads(1)  # the network is too small to gain from more
    tables = DummyVecEnv([partial(against, opponent) for opponent in [Greedy, Counting] * 32])
    model = MaskablePPO(
        "MlpPolicy",
        VecMonitor(tables),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=128,
        batch_size=1024,
        n_epochs=3,
        gamma=0.9,
        gae_lambda=0.6,
        ent_coef=0.01,
        seed=0,
        verbose=1,
    )
    return model.learn(steps, log_interval=20)


def save(model: MaskablePPO, path: Path) -> None:
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    arrays = {
        f"{name}{number}": values.numpy()
        for number, layer in enumerate(layers)
        for name, values in layer.state_dict().items()
    }
    np.savez(path, **arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a policy for two players, with PPO.")
    parser.add_argument("file", type=Path, help="where to save it, such as mine/policy.npz")
    parser.add_argument("steps", type=int, nargs="?", default=2_000_000)
    arguments = parser.parse_args()
    if not arguments.file.parent.is_dir():
        parser.error(f"there is no folder {arguments.file.parent}")
    save(train(arguments.steps), arguments.file)
