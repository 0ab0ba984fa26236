"""The `arena` command.

A command imports what it works with only when it runs, so that `--help` and worker processes,
which import this package too, start quickly.
"""


def main() -> None:
    from arena.cli.app import run

    run()
