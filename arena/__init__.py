"""Love Letter Arena. Its modules are private: use the `arena` command, or `arena_sdk`."""

import os

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads it once, as it is imported
