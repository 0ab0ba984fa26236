"""Each page of the site as HTML, for the server and for the static report alike."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlmodel import Session

from arena.errors import Missing
from arena.model import StoredGame
from arena.results import profiles, public
from arena.results.public import GameFilter, LiveStandings
from arena.results.replay.frames import frames
from arena.results.standings import front_ladder, ladder_standings, verdict
from arena.store import boards, bots, browsing, tournaments
from arena.web.links import Links
from arena.web.templating import ENVIRONMENT
from arena_sdk.rules import Rules

PAGE_SIZE = 25
_GLIMPSE, _APPEARANCES = 8, 20


def render(template: str, links: Links, **values: Any) -> str:
    return ENVIRONMENT.get_template(f"{template}.html").render(links=links, **values)


@dataclass(frozen=True)
class Pages:
    """A report lists only its own `replays`; the server, with `None`, lists any game."""

    session: Session
    links: Links
    live: LiveStandings
    replays: Sequence[StoredGame] | None = None

    def leaderboard(self, rules: Rules | None = None) -> str:
        rules = rules or front_ladder(self.session)
        ladder, standings = ladder_standings(self.session, **asdict(rules) if rules else {})
        ladders = [each.rules for each in boards.ladders(self.session)]
        return render(
            "leaderboard",
            self.links,
            ladder=ladder,
            verdict=verdict(standings, final=False),
            ladders=sorted(ladders, key=lambda each: (each.players, each.edition, each.tokens)),
            latest=tournaments.summaries(self.session, 3, public=True),
        )

    def tournaments(self, page: int = 1) -> str:
        found = tournaments.summaries(
            self.session, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE, public=True
        )
        if page > 1 and not found:
            raise Missing(f"There are too few tournaments to fill {page} pages.")
        more = len(found) > PAGE_SIZE
        return render("tournaments", self.links, found=found[:PAGE_SIZE], page=page, more=more)

    def tournament(self, number: int) -> str:
        tournament = public.tournament(self.session, number)
        standings = self.live.of(self.session, tournament)
        sealed = public.is_sealed(self.session, number)
        return render(
            "tournament",
            self.links,
            standings=standings,
            tournament=tournament,
            verdict=verdict(standings, final=tournament.finished),
            names=public.bot_names(self.session, tournament),
            sealed=sealed,
            games=[] if sealed else self._glimpse(GameFilter(tournament=number)),
        )

    def bots(self) -> str:
        current = [each for each in bots.versions(self.session, public=True) if each.current]
        return render("bots", self.links, ratings=profiles.ladder_ratings(self.session, current))

    def bot(self, name: str, version: str | None = None, rules: Rules | None = None) -> str:
        return render(
            "bot",
            self.links,
            name=name,
            profile=profiles.profile(self.session, name, version, rules),
            appearances=browsing.appearances(self.session, name)[:_APPEARANCES],
            games=self._glimpse(GameFilter(bot=name)),
            own=self._entered_as(name),
        )

    def games(self, wanted: GameFilter, before: int | None = None) -> str:
        if self.replays is None:
            found, next_before = public.find_games(self.session, wanted, PAGE_SIZE, before)
        else:
            found, next_before = list(self.replays), None
        return render(
            "games",
            self.links,
            games=found,
            next_before=next_before,
            wanted=wanted,
            before=before,
            short=len(found) < PAGE_SIZE,
            names=[each.name for each in bots.versions(self.session, public=True) if each.current],
            own=self._entered_as(wanted.bot) if wanted.bot else set(),
        )

    def replay(self, number: int, seat: int | None = None) -> str:
        game = public.game(self.session, number)
        game.check_seat(seat)
        tournament = public.tournament(self.session, game.tournament)
        return render(
            "replay",
            self.links,
            game=game,
            seat=seat,
            frames=frames(game, seat),
            tournament=tournament,
            names=public.bot_names(self.session, tournament),
            submitted=browsing.submitted_names(self.session),
            remote={each.name for each in tournament.plan.entrants if each.remote},
        )

    def _glimpse(self, wanted: GameFilter) -> Sequence[StoredGame]:
        """A few games, for the foot of a tournament's page or a bot's."""
        if self.replays is None:
            return public.find_games(self.session, wanted, _GLIMPSE)[0]
        if wanted.bot is None:
            return [game for game in self.replays if game.tournament == wanted.tournament]
        own = self._entered_as(wanted.bot)
        return [g for g in self.replays if any((g.tournament, bot) in own for bot in g.seats)]

    def _entered_as(self, name: str) -> set[tuple[int, str]]:
        played = browsing.appearances(self.session, name)
        return {(each.tournament, each.entered_as) for each in played}
