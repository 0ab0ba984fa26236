"""Grades a class: an assignment, its stages of games, the marks, and feedback."""
