"""`arena play` and `arena replay`"""

from typer import Typer

commands = Typer()
