"""Finds the bots that may be copies of each other, by how they play."""
