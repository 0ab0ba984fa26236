"""`arena bot review`: a bot against `nash`, its share of rounds, and what its habits cost."""
