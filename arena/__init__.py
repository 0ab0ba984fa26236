"""Love Letter Arena. Its modules are private: use the `arena` command, or `arena_sdk`."""

import os
import sys
from pathlib import Path

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads it once, as it is imported

# The SDK that came with the arena, in a wheel or in a checkout, goes before any other. An earlier
# one may be installed by itself, and Python skips a .pth file that macOS has flagged as hidden.
_BESIDE = [Path(__file__).parents[1] / name for name in ("_arena_bundled", "sdk")]
SDK_FOLDER = next(folder for folder in _BESIDE if (folder / "arena_sdk").is_dir())
sys.path.insert(0, str(SDK_FOLDER))
