import os
import sys
import time

from arena.launch.meter import Meter


def test_a_system_without_linuxs_clocks_has_no_usage_to_tell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delattr(time, "clock_gettime_ns", raising=False)
    assert Meter(os.getpid(), set(), wrappers=0).usage() is None
