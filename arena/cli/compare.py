"""`arena compare`"""

from typer import Typer

commands = Typer()
