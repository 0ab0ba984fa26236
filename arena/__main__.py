"""Where the `arena` command starts, and `python -m arena`."""

import os
import signal


def main() -> None:
    # Nothing has begun while the command line is imported, so Ctrl-C has nothing to clean up.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    from arena.cli import app

    signal.signal(signal.SIGINT, usual)
    app.main()


if __name__ == "__main__":
    main()
