"""A finished tournament as JSON Lines: writing it, and verifying it with no database."""
