"""Plays units on a Dask cluster."""
