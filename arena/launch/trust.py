"""Which bots may run where there is no sandbox: ours, and those that the user named."""

from collections.abc import Iterable

from arena.builtins.bots import is_shipped
from arena.errors import BadInput
from arena.intake import variants
from arena.model import Snapshot
from arena.text import some

TAKE_THE_RISK = "Or add --sandbox off, to take the risk: a bot can then do whatever you can."


def is_ours(bot: Snapshot) -> bool:
    return is_shipped(variants.plain(bot))


def is_strangers(bot: Snapshot) -> bool:
    return not (bot.trusted or is_ours(bot))


def refuse_strangers(bots: Iterable[Snapshot], why_no_sandbox: str) -> None:
    """For `bots` that are about to run with no sandbox, though the user has not turned it off."""
    if names := sorted({bot.name for bot in bots if is_strangers(bot)}):
        raise BadInput(
            f"{some(names, 3)} may be other people's code, which runs only in the sandbox. "
            f"{why_no_sandbox}\n{TAKE_THE_RISK}"
        )
