"""Plays games between bots over gRPC, keeps their clocks, and rules on their faults."""
