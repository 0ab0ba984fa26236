"""Love Letter Arena. Its modules are private: use the `arena` command, or `arena_sdk`."""

import os
import sys
from pathlib import Path

# gRPC reads these once, as it is imported. With its support for forks, it would start its threads
# again in the child of every launch on macOS, which has no vfork.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

# The SDK that came with the arena, in a wheel or in a checkout, goes before any other. An earlier
# one may be installed by itself, and Python skips a .pth file that macOS has flagged as hidden.
_BESIDE = [Path(__file__).parents[1] / name for name in ("_arena_bundled", "sdk")]
SDK_FOLDER = next(folder for folder in _BESIDE if (folder / "arena_sdk").is_dir())
sys.path.insert(0, str(SDK_FOLDER))
