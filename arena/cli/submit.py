"""`arena submit`"""

from typer import Typer

commands = Typer()
