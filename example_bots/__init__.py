"""The built-in bots, weakest first: random, cautious, greedy, counting, search, nash."""
