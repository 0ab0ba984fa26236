"""Plays games between bots over gRPC, keeps their clocks, and rules on their faults."""

import arena_sdk  # noqa: F401 (it finds this package's compiled modules too)
