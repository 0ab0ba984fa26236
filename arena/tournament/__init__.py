"""Schedules games, has workers play them, and stores what comes back."""
