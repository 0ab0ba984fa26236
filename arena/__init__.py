"""Love Letter Arena. Its modules are private: use the `arena` command, or `arena_sdk`."""

# pathlib is slow to import, and until this module has run, Ctrl-C prints a traceback.
# ruff: noqa: PTH112, PTH118, PTH120

import os
import sys

# gRPC reads these once, as it is imported. With its support for forks, it would start its threads
# again in the child of every launch on macOS, which has no vfork.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

# The SDK that came with the arena, in a wheel or in a checkout, goes before any other. An earlier
# one may be installed by itself, and Python skips a .pth file that macOS has flagged as hidden.
_ABOVE = os.path.dirname(os.path.dirname(__file__))
_BESIDE = [os.path.join(_ABOVE, name) for name in ("_arena_bundled", "sdk")]
SDK_FOLDER = next(folder for folder in _BESIDE if os.path.isdir(os.path.join(folder, "arena_sdk")))
sys.path.insert(0, SDK_FOLDER)
