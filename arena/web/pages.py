"""Each page of the site as HTML, for the server and for the static report alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from arena.results import profiles, public
from arena.results.live import LiveTables
from arena.results.public import GameFilter, GamePage
from arena.results.replay.frames import frames
from arena.results.standings import ladder_table
from arena.results.verdict import head_to_head, verdict
from arena.store import boards, bots, browsing, tournaments
from arena.store.games import StoredGame
from arena.store.tournaments import Status
from arena.web.links import Links
from arena.web.templating import ENVIRONMENT
from arena_sdk.rules import Rules

PAGE_SIZE = 25
_GLIMPSE = 8


def render(template: str, links: Links, **values: Any) -> str:
    return ENVIRONMENT.get_template(f"{template}.html").render(links=links, **values)


@dataclass(frozen=True)
class Pages:
    """A report lists only its own `replays`; the server, with `None`, lists any game."""

    session: Session
    links: Links
    live_tables: LiveTables
    replays: Sequence[StoredGame] | None = None

    def leaderboard(self, rules: Rules | None = None) -> str:
        asked = (rules.players, rules.edition, rules.tokens) if rules else ()
        table = ladder_table(self.session, *asked)
        ladders = [ladder.rules for ladder in boards.ladders(self.session)]
        return render(
            "leaderboard",
            self.links,
            table=table,
            verdict=verdict(table, final=False),
            ladders=sorted(ladders, key=lambda each: (each.players, each.edition, each.tokens)),
            latest=tournaments.summaries(self.session, 3),
        )

    def tournaments(self, page: int = 1) -> str:
        found = tournaments.summaries(self.session, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
        if page > 1 and not found:
            raise public.Missing(f"There are too few tournaments to fill {page} pages.")
        more = len(found) > PAGE_SIZE
        return render("tournaments", self.links, found=found[:PAGE_SIZE], page=page, more=more)

    def tournament(self, number: int) -> str:
        table = self.live_tables.table(self.session, number)
        sealed = public.is_sealed(self.session, number)
        return render(
            "tournament",
            self.links,
            table=table,
            tournament=table.tournament,
            verdict=verdict(table, final=table.tournament.status is Status.FINISHED),
            meetings=head_to_head(table),
            names=public.bot_names(self.session, table.tournament),
            sealed=sealed,
            games=[] if sealed else self._glimpse(GameFilter(tournament=number)),
        )

    def bots(self) -> str:
        versions = bots.versions(self.session)
        current = [each for each in versions if each.current]
        ratings = reversed(profiles.ladder_ratings(self.session, current))
        latest = {each.version.name: each for each in ratings}
        return render("bots", self.links, bots=current, ratings=latest)

    def bot(self, name: str, version: str | None = None, rules: Rules | None = None) -> str:
        return render(
            "bot",
            self.links,
            name=name,
            profile=profiles.profile(self.session, name, version, rules),
            games=self._glimpse(GameFilter(bot=name)),
            own=self._entered_as(name),
        )

    def games(self, wanted: GameFilter, before: int | None = None) -> str:
        if self.replays is None:
            page = public.find_games(self.session, wanted, PAGE_SIZE, before)
        else:
            page = GamePage(self.replays)
        return render(
            "games",
            self.links,
            page=page,
            wanted=wanted,
            before=before,
            short=len(page.games) < PAGE_SIZE,
            names=[each.name for each in bots.versions(self.session) if each.current],
            own=self._entered_as(wanted.bot) if wanted.bot else set(),
        )

    def replay(self, number: int, seat: int | None = None) -> str:
        game = public.game(self.session, number)
        public.check_seat(game, seat)
        tournament = public.tournament(self.session, game.tournament)
        return render(
            "replay",
            self.links,
            game=game,
            seat=seat,
            frames=frames(game, seat),
            tournament=tournament,
            names=public.bot_names(self.session, tournament),
            remote={each.name for each in tournament.plan.entrants if each.remote},
        )

    def _glimpse(self, wanted: GameFilter) -> Sequence[StoredGame]:
        """A few games, for the foot of a tournament's page or a bot's."""
        if self.replays is None:
            return public.find_games(self.session, wanted, _GLIMPSE).games
        if wanted.bot is None:
            return [game for game in self.replays if game.tournament == wanted.tournament]
        own = self._entered_as(wanted.bot)
        return [g for g in self.replays if any((g.tournament, bot) in own for bot in g.seats)]

    def _entered_as(self, name: str) -> set[tuple[int, str]]:
        played = browsing.appearances(self.session, name)
        return {(each.tournament, each.entered_as) for each in played}
