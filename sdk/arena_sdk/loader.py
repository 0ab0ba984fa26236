"""Runs a bot's file, even one with no call of `run`: `python -m arena_sdk.loader FILE`."""

import sys
from pathlib import Path

from arena_sdk._runtime import loader


def main() -> None:
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        cause = f"There is no file {sys.argv[1]!r}. " if sys.argv[1:] else ""
        print(f"{cause}Name your bot's file: python -m arena_sdk.loader my_bot.py", file=sys.stderr)
        sys.exit(2)
    loader.main()


if __name__ == "__main__":
    main()
