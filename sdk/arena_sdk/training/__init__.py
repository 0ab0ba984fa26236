"""Train a bot: environments, observations, numbered actions, table keys and recorded games.

Each name is imported when it is first used, so a bot needs only the libraries of what it uses.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena_sdk.training.actions import to_action, to_move
    from arena_sdk.training.clues import encode_clues
    from arena_sdk.training.exports import read_export
    from arena_sdk.training.gymnasium_env import gym_env
    from arena_sdk.training.keys import information_key
    from arena_sdk.training.observations import action_mask, encode
    from arena_sdk.training.pettingzoo_env import env
    from arena_sdk.training.vector import vector_env

__all__ = [
    "action_mask",
    "encode",
    "encode_clues",
    "env",
    "gym_env",
    "information_key",
    "read_export",
    "to_action",
    "to_move",
    "vector_env",
]

_MODULES = {
    "action_mask": "observations",
    "encode": "observations",
    "encode_clues": "clues",
    "env": "pettingzoo_env",
    "gym_env": "gymnasium_env",
    "information_key": "keys",
    "read_export": "exports",
    "to_action": "actions",
    "to_move": "actions",
    "vector_env": "vector",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        module = import_module(f"{__name__}.{_MODULES[name]}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{name} needs {error.name}. To train, install the arena or the SDK with its `train` "
            f"extra. In a bot that you enter, list {error.name} in its requirements.txt.",
            name=error.name,
        ) from None
    return globals().setdefault(name, getattr(module, name))
