"""What this machine has to give to bots."""

import os

import psutil


def free_memory() -> int:
    """What the bots get by default. The rest is for the arena, and for other programs."""
    return int(0.8 * psutil.virtual_memory().available)


def cpu_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
