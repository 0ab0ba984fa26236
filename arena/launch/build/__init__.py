"""Lays a version out on disk, fetches its packages, and runs its build."""
