"""`arena tournament verify`"""

from typer import Typer

commands = Typer()
