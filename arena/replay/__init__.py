"""One stored game, told again: in words, or as pictures of the table."""
