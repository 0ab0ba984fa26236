"""`arena bot new`, `check` and `debug`"""

from typer import Typer

commands = Typer()
