"""withdrawn: exited with status 0"""

raise SystemExit
