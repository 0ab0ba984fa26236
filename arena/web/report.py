"""The site as static files, with a bounded choice of replays."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import chain, zip_longest
from pathlib import Path

from sqlmodel import Session

from arena.errors import BadInput
from arena.model import StoredGame
from arena.standings.ranking import front_ladder
from arena.store import boards, browsing, corrections, tournaments
from arena.store.bots import StoredVersion
from arena.web.folder import own_files, write_folder
from arena.web.links import FileLinks, record_file
from arena.web.pages import PAGE_SIZE, Pages
from arena.web.queries import public
from arena.web.queries.ladders import ladder_ids
from arena.web.queries.public import GameFilter, LiveStandings, Scope
from arena.web.templating import ASSETS

_MARK = "<!-- game "
_TOURNAMENTS_WITH_RECORDS = 3  # the latest: a hosted ladder has thousands


@dataclass(frozen=True)
class Written:
    """Of an earlier report's replays, `kept` were not chosen again, and `lost` are gone."""

    index: Path
    files: int
    replays: int
    kept: int
    lost: Sequence[int]


def write_report(session: Session, folder: Path, most_replays: int) -> Written:
    versions = browsing.versions(session)
    records = _records(session, versions)
    chosen = choose_replays(session, _subjects(records), most_replays)
    # Somebody may have been sent a link to any of these.
    found = (re.fullmatch(r"game-(\d+)\.html", name) for name in own_files(folder, "game-*"))
    earlier = {int(each[1]) for each in found if each}
    replays = public.load_games(session, sorted({*chosen, *earlier}, reverse=True))
    links = FileLinks({game.id for game in replays}, _record_links(session, versions, records))
    pages = Pages(session, links, LiveStandings(), replays)
    numbers = browsing.game_ranges(session)
    if not numbers and any(folder.glob("tournament-[0-9]*.html")):
        raise BadInput(
            f"{folder} holds a report of tournaments, and this database has none to show. Nothing "
            "was written. Check --db, or choose another folder."
        )
    if other := next(_showing_others(session, folder, numbers, replays, earlier), None):
        raise BadInput(
            f"{folder} holds the report of another database: links to {other} would lead to other "
            "games. Nothing was written. Check --db, choose another folder, or delete that one."
        )

    files: dict[str | None, Callable[[], str]] = {}
    for asset in filter(Path.is_file, ASSETS.iterdir()):
        files[links.asset(asset.name)] = partial(asset.read_text, "utf-8")
    for game in replays:
        for seat in (None, *range(game.rules.players)):
            files[links.game(game.id, seat)] = partial(_replay, pages, game, seat)
    for (name, scope), file in records.items():
        files.setdefault(file, partial(pages.bot, name, scope))
    for number in numbers:
        files[links.tournament(number)] = partial(pages.tournament, number)
    for rules in (*ladder_ids(session), None):
        count = len(browsing.game_ranges(session, rules))
        for page in range(1, max(1, math.ceil(count / PAGE_SIZE)) + 1):
            files[links.tournaments(page, rules)] = partial(pages.tournaments, page, rules)
        files[links.games(GameFilter(ladder=rules))] = partial(
            pages.games, GameFilter(ladder=rules)
        )
        files[links.bots(rules)] = partial(pages.bots, rules)
        files[links.ladder(rules)] = partial(pages.leaderboard, rules)
    write_folder(folder, {name: make for name, make in files.items() if name})
    lost = sorted(earlier - {game.id for game in replays})
    return Written(
        folder / links.ladder(), len(files), len(chosen), len(replays) - len(chosen), lost
    )


def _replay(pages: Pages, game: StoredGame, seat: int | None) -> str:
    return pages.replay(game.id, seat) + ("" if seat is not None else f"\n{_mark(game)}")


def _mark(game: StoredGame) -> str:
    """Tells a game from one of the same number in another database."""
    return f"{_MARK}{sha256(game.transcript).hexdigest()[:16]} -->"


def _showing_others(
    session: Session,
    folder: Path,
    numbers: Collection[int],
    replays: Sequence[StoredGame],
    earlier: Collection[int],
) -> Iterator[str]:
    """Our pages in `folder` whose numbers stand for something else in this database."""
    for game in (game for game in replays if game.id in earlier):
        page = (folder / (name := f"game-{game.id}.html")).read_text("utf-8")
        if _MARK in page and _mark(game) not in page:  # earlier releases left no mark
            yield name
    for name in own_files(folder, "tournament-[0-9]*.html"):
        if (found := re.fullmatch(r"tournament-(\d+)\.html", name)) and int(found[1]) in numbers:
            seed_hash = public.tournament(session, int(found[1])).seed_hash
            if seed_hash not in (folder / name).read_text("utf-8"):
                yield name


def _records(session: Session, versions: Sequence[StoredVersion]) -> dict[tuple[str, Scope], str]:
    """The file of each bot's page, with the best bots of the front page's ladder first."""
    front = front_ladder(session)
    records = {}
    for ladder in sorted(boards.ladders(session), key=lambda each: each.rules != front):
        rows = boards.ladder_rows(session, ladder.id).versions
        wanted = [each for each in versions if each.current or each.id in rows]
        scores = boards.ladder_scores(session, [each.id for each in wanted])
        rated = {each: scores[key] for each in wanted if (key := (each.id, ladder.id)) in scores}
        for each in sorted(rated, key=lambda each: -rated[each].rating):
            named = Scope(ladder.rules, None, None if each.current else each.version)
            records[each.name, replace(named, version=each.version)] = record_file(each.name, named)
        # A disqualified bot's page stays where an earlier report had it, and says why.
        for correction in corrections.on_ladder(session, ladder.rules):
            entered = public.entered_versions(
                session, public.tournament(session, correction.tournament)
            )
            if (out := entered.get(correction.bot or "")) and out.current:
                named = Scope(ladder.rules)
                records[out.name, replace(named, version=out.version)] = record_file(
                    out.name, named
                )
    featured = tournaments.featured(session)
    leading = public.series(session, public.tournament(session, featured)) if featured else []
    for summary in (
        *leading,
        *tournaments.summaries(session, _TOURNAMENTS_WITH_RECORDS, public=True),
    ):
        entered = public.entered_versions(session, public.tournament(session, summary.id))
        for each in entered.values():
            scope = Scope(None, summary.id, each.version)
            records[each.name, scope] = record_file(each.name, scope)
    return records | {(each.name, Scope()): record_file(each.name, Scope()) for each in versions}


def _record_links(
    session: Session, versions: Sequence[StoredVersion], records: Mapping[tuple[str, Scope], str]
) -> dict[tuple[str, Scope], str]:
    """An older tournament leads to the record of the same version under the same rules."""
    known, links = {each.id: each for each in versions}, dict(records)
    for bot in (each for each in versions if each.current):
        links[bot.name, Scope(version=bot.version)] = records[bot.name, Scope()]
        for each in browsing.appearances(session, bot.name):
            version = known[each.version].version
            if file := records.get((bot.name, Scope(each.rules, None, version))):
                links.setdefault((bot.name, Scope(None, each.tournament, version)), file)
    return links


def choose_replays(session: Session, subjects: Sequence[GameFilter], most: int) -> list[int]:
    """Each one's latest loss, then each one's latest win, then forfeit; and so on, backwards."""
    if not most:
        return []
    filters = [
        *(replace(each, won=False) for each in subjects),
        *(replace(each, won=True) for each in subjects),
        *(replace(each, faults=True) for each in subjects),
    ]
    queues = [public.find_game_ids(session, wanted, most)[0] for wanted in filters]
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*queues))))
    return list(in_turn)[:most]


def _subjects(records: Collection[tuple[str, Scope]]) -> list[GameFilter]:
    """Each record on a ladder, and then each bot that has none."""
    rated = [GameFilter.within(scope, name, rated=True) for name, scope in records if scope.ladder]
    others = {name for name, _ in records} - {each.bot for each in rated}
    return [*rated, *(GameFilter(bot=name) for name in sorted(others))]
