"""Finds bots, takes snapshots of them, and runs them as processes."""
