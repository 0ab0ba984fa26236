"""The site as static files, with a bounded choice of replays."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from sqlmodel import Session

from arena.errors import BadInput
from arena.results import profiles, public
from arena.results.public import GameFilter, LiveStandings
from arena.store import boards, bots, browsing
from arena.store.bots import StoredVersion
from arena.web.folder import own_files, write_folder
from arena.web.links import FileLinks
from arena.web.pages import PAGE_SIZE, Pages
from arena.web.templating import ASSETS


@dataclass(frozen=True)
class Written:
    """Of an earlier report's replays, `kept` were not chosen again, and `lost` are gone."""

    index: Path
    files: int
    replays: int
    kept: int
    lost: Sequence[int]


def write_report(session: Session, folder: Path, most_replays: int) -> Written:
    current = [version for version in bots.versions(session, public=True) if version.current]
    ratings = profiles.ladder_ratings(session, current)
    rated = [(version, each) for version in current for each in ratings[version]]
    best_first = [version for version, _ in sorted(rated, key=lambda pair: -pair[1].rating)]
    chosen = choose_replays(session, list(dict.fromkeys([*best_first, *current])), most_replays)
    # Somebody may have been sent a link to any of these.
    found = (re.fullmatch(r"game-(\d+)\.html", name) for name in own_files(folder, "game-*"))
    earlier = {int(each[1]) for each in found if each}
    replays = public.load_games(session, sorted({*chosen, *earlier}, reverse=True))
    records = {(version.name, each.rules, version.version) for version, each in rated}
    links = FileLinks({game.id for game in replays}, records)
    pages = Pages(session, links, LiveStandings(), replays)
    tournaments = browsing.game_ranges(session)
    if not tournaments and any(folder.glob("tournament-[0-9]*.html")):
        raise BadInput(
            f"{folder} holds a report of tournaments, and this database has none to show. Nothing "
            "was written. Check --db, or choose another folder."
        )

    files: dict[str | None, Callable[[], str]] = {}
    for asset in ASSETS.iterdir():
        files[links.asset(asset.name)] = partial(asset.read_text, "utf-8")
    for game in replays:
        for seat in (None, *range(game.rules.players)):
            files[links.game(game.id, seat)] = partial(pages.replay, game.id, seat)
    files[links.games()] = partial(pages.games, GameFilter())
    for version in current:
        files[links.bot(version.name)] = partial(pages.bot, version.name)
    for name, rules, _ in records:
        files[links.bot(name, rules)] = partial(pages.bot, name, rules=rules)
    files[links.bots()] = pages.bots
    for number in tournaments:
        files[links.tournament(number)] = partial(pages.tournament, number)
    for page in range(1, max(1, math.ceil(len(tournaments) / PAGE_SIZE)) + 1):
        files[links.tournaments(page)] = partial(pages.tournaments, page)
    for ladder in boards.ladders(session):
        files[links.ladder(ladder.rules)] = partial(pages.leaderboard, ladder.rules)
    files[links.ladder()] = pages.leaderboard
    write_folder(folder, {name: make for name, make in files.items() if name})
    lost = sorted(earlier - {game.id for game in replays})
    return Written(
        folder / links.ladder(), len(files), len(chosen), len(replays) - len(chosen), lost
    )


def choose_replays(session: Session, versions: Sequence[StoredVersion], most: int) -> list[int]:
    """Each bot's latest loss, then each one's latest win, then forfeit; and so on, backwards."""
    if not most:
        return []
    filters = [
        *(GameFilter(bot=version.name, won=False) for version in versions),
        *(GameFilter(bot=version.name, won=True) for version in versions),
        *(GameFilter(bot=version.name, faults=True) for version in versions),
    ]
    queues = [public.find_game_ids(session, wanted, most)[0] for wanted in filters]
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*queues))))
    return list(in_turn)[:most]
