"""What `run` does: load a bot, connect, call `play`, and report a failure."""
