"""Trains `nash`, and measures how much can be won from it. It needs a C compiler."""
