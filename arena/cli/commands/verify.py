"""`arena tournament verify`"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from arena.cli import options
from arena.cli.options import PlainFormat
from arena.errors import BadInput, Failure
from arena.text import counted, listed, one_line

if TYPE_CHECKING:
    from arena.results.export.verify import Findings

commands = Typer()
_GAMES_A_NOTE = 20_000


@commands.command()
def verify(
    file: Annotated[Path, Argument(metavar="FILE", help="From `arena tournament export`.")],
    style: options.TextOrJson = PlainFormat.TABLE,
) -> None:
    """Check an export: deal every deck, replay every move, and recompute the table.

    It needs no database. If anything differs, it names the first such thing and exits 1.
    """
    from arena.cli.render.output import print_json
    from arena.results.export import verify

    try:
        with file.open("rb") as stream:
            findings = verify.verify(stream, os.fstat(stream.fileno()).st_size, _progress)
    except OSError as error:
        raise BadInput(
            f"Cannot read {file}: {error.strerror}. Name a file that was made with: "
            "arena tournament export ID > FILE"
        ) from None
    if style is PlainFormat.JSON:
        print_json(_document(findings))
    if findings.difference:
        raise Failure(f"{file} does not verify. {findings.difference}")
    if style is PlainFormat.TABLE:
        print(*_lines(findings), sep="\n")


def _progress(done: int, planned: int) -> None:
    if done % _GAMES_A_NOTE == 0:
        from arena.cli.render.output import note

        note(f"{done:,} of {planned:,} games checked")


def _document(findings: Findings) -> dict[str, object]:
    from arena_sdk.rules.deals import seed_hash

    return {
        "verified": findings.difference is None,
        "difference": findings.difference,
        "tournament": findings.header.id,
        "seed_hash": seed_hash(findings.header.seed),
        "games": findings.games,
        "unrated_games": findings.unrated,
        "unplayed_games": findings.unplayed,
    }


def _lines(findings: Findings) -> list[str]:
    header = findings.header
    remote = [bot.name for bot in header.plan.entrants if bot.remote]
    lines = [
        f"Tournament {header.id} is verified: {counted(findings.games, 'game')} dealt from the "
        "seed and replayed, and the standings recomputed.",
        f"Seed hash: {header.tournament['seed_hash']}",
        "Compare that with the hash that was announced before the games.",
    ]
    for kind, names in (("withdrawn", sorted(header.withdrawn)), ("remote", remote)):
        if names:
            lines.append(f"Taken on trust as {kind}: {one_line(listed(names), 2000)}")
    if findings.unrated or findings.unplayed:
        lines.append(
            f"Of their games, {findings.unrated:,} are unrated, and {findings.unplayed:,} were "
            "not played."
        )
    return lines
