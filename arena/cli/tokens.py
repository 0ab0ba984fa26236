"""`arena token …`"""

from typer import Typer

commands = Typer()
