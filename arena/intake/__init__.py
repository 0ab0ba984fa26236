"""From files as people send them to a version of a bot."""
