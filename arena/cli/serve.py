"""`arena serve`"""

from typer import Typer

commands = Typer()
