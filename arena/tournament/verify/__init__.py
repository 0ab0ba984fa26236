"""Checks an export against its own seed, with no database."""
