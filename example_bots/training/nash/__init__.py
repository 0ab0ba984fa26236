"""Trains `nash`, and measures how much can be won from it. It needs a C compiler.

`python -m example_bots.training.nash` takes minutes, and writes the same bytes every time: the
bot's weights, and the values that reviews read. Commit the two together.

A round has too many public histories to store. A position keeps the cards that are not face up,
the cards that have been shown, and up to seven recent moves. Training starts with no moves
remembered. It then splits off the positions in which one more move would most change the odds of
the hidden cards, weighted by how often they arise. Splitting and training take turns.

The method is CFR+, over the whole graph and all pairs of hidden cards, with nothing sampled. The
prize is one round, and a shared round is a half, so `nash` ignores the tokens.

A player that forgets moves need not reach an equilibrium, so the distance is measured, by an exact
best response that walks every public history.
"""
