"""The built-in bots and the starters' files. No other package imports `example_bots`."""
