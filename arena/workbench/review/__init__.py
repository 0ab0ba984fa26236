"""`arena bot review`: a bot's share of rounds against a reference, and what its habits cost."""
