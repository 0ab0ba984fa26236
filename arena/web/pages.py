"""Each page of the site as HTML, for the server and for the static report alike."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqlmodel import Session

from arena.errors import Missing
from arena.model import Correction, StoredGame
from arena.replay.frames import frames
from arena.standings.ranking import front_ladder, verdict
from arena.standings.series import CombinedResults
from arena.store import boards, browsing, competition, corrections, servers, tournaments, uploads
from arena.store.bots import StoredVersion
from arena.store.tournaments import StoredTournament
from arena.web.links import Links
from arena.web.queries import profiles, public
from arena.web.queries.ladders import FEW_GAMES, ladder_for, ladder_ids
from arena.web.queries.progress import progress
from arena.web.queries.public import GameFilter, LiveStandings, Scope
from arena.web.queries.statuses import BotStatus, Stage, statuses
from arena.web.scoreboard import scoreboard
from arena.web.templating import ENVIRONMENT
from arena_sdk.rules import Rules

PAGE_SIZE = 25
_GLIMPSE, _IN_A_MENU = 8, 20


def render(template: str, links: Links, carried: Rules | None = None, **values: Any) -> str:
    """The links at the top of every page keep to the ladder that is `carried`."""
    page = ENVIRONMENT.get_template(f"{template}.html")
    return page.render(links=links, carried=carried, **values)


@dataclass(frozen=True)
class ShownSeries:
    """`pages` has each bot's record in the first part that it entered."""

    parts: Sequence[StoredTournament]
    results: CombinedResults
    pages: dict[str, str | None]


def _disqualifications(
    played: Sequence[browsing.Appearance], corrected: Sequence[Correction]
) -> dict[str, list[int]]:
    """The tournaments from which it is disqualified, by reason."""
    entered = {(each.tournament, each.entered_as) for each in played}
    found: dict[str, list[int]] = {}
    for each in corrected:
        if (each.tournament, each.bot) in entered and not each.undone:
            found.setdefault(each.reason, []).append(each.tournament)
    return found


@dataclass(frozen=True)
class Pages:
    """A report lists only its own `replays`; the server, with `None`, lists any game."""

    session: Session
    links: Links
    live: LiveStandings
    replays: Sequence[StoredGame] | None = None

    def leaderboard(self, asked: Rules | None = None) -> str:
        rules = asked or self._front
        ladder, standings = ladder_for(self.session, rules)
        found = self._statuses(rules)
        return self._render(
            "leaderboard",
            rules,
            ladder=ladder,
            featured=self._featured(asked),
            standings=standings,
            pages={
                row.bot: self.links.bot(row.bot, Scope(rules, None, row.version))
                for row in standings.rows
            },
            verdict=verdict(standings, final=False),
            latest=tournaments.summaries(self.session, 3, public=True, rules=self._carried(rules)),
            statuses=found,
            news=[each for each in found if each.is_news and self._takes_uploads(rules)],
            **self._closing(),
        )

    def screen(self, asked: Rules | None, title: str, address: str) -> str:
        """The ladder during a countdown, and otherwise the table that leads the front page."""
        closing, rules = self._closing(), asked or self._front
        featured = None if closing["closes"] and not closing["closed"] else self._featured(asked)
        if featured:
            rules, rows = featured.parts[0].rules, featured.results.standings.rows
            remarks = {each.bot: "withdrawn" for each in featured.results.document.withdrawn}
        else:
            rows = ladder_for(self.session, rules)[1].rows
            remarks = {row.bot: "provisional" for row in rows if row.games < FEW_GAMES}
            ranked = {row.bot for row in rows}
            for each in self._statuses(rules):
                waiting = each.submitted and each.bot not in ranked
                if each.version and (waiting or each.stage is Stage.WITHDRAWN):
                    remarks[each.bot] = each.stage
        # A series may be anonymous, so only its own rows may name an owner.
        owners = {} if featured else uploads.owners_by_bot(self.session)
        return self._render(
            "screen",
            rules,
            rules=rules,
            featured=featured,
            board=scoreboard(rows, remarks, owners),
            title=title,
            address=address,
            now=time.time(),
            **closing,
        )

    def tournaments(self, page: int = 1, rules: Rules | None = None) -> str:
        skipped = (page - 1) * PAGE_SIZE
        found = tournaments.summaries(
            self.session, PAGE_SIZE + 1, skipped, public=True, rules=rules
        )
        if page > 1 and not found:
            raise Missing(f"There are too few tournaments to fill {page} pages.")
        more, found = len(found) > PAGE_SIZE, found[:PAGE_SIZE]
        return self._render("tournaments", rules, rules=rules, found=found, page=page, more=more)

    def tournament(self, number: int) -> str:
        tournament = public.tournament(self.session, number)
        standings = self.live.of(self.session, tournament)
        sealed = public.is_sealed(self.session, number)
        return self._render(
            "tournament",
            tournament.rules,
            standings=standings,
            tournament=tournament,
            verdict=verdict(standings, final=tournament.finished),
            pages=self._entrants_pages(tournament),
            series=self._series(tournament),
            sealed=sealed,
            games=[] if sealed else self._glimpse(GameFilter(tournament=number)),
        )

    def bots(self, rules: Rules | None = None) -> str:
        rules = rules or self._front
        _, standings = ladder_for(self.session, rules)
        ranked = [each for each in self._versions if standings.keys.get(each.name) == each.id]
        return self._render(
            "bots",
            rules,
            rules=rules,
            rated={each: standings.scores[each.name] for each in ranked},
            others=[
                each for each in self._versions if each.current and each.name not in standings.keys
            ],
        )

    def bot(self, name: str, asked: Scope) -> str:
        own = {each.version: each for each in reversed(self._versions) if each.name == name}
        successor = uploads.successors(self.session).get(name)
        told = {"name": name, "successor": successor, **self._closing()}
        if not own:
            return self._render("newcomer", None, statuses=self._statuses(None, name), **told)
        profile = profiles.profile(self.session, self.live, name, asked)
        scope, version = profile.scope, own[profile.version]
        tournament = (
            None if asked.tournament is None else public.tournament(self.session, asked.tournament)
        )
        rules = tournament.rules if tournament else scope.ladder or self._front
        rated = [
            own[each.version]
            for each in profile.versions
            if any(rating.rules == rules for rating in each.ladders)
        ]
        played = [e for e in browsing.appearances(self.session, name) if e.version == version.id]
        corrected = corrections.of(self.session, [each.tournament for each in played])
        entry = competition.find(self.session, name)
        sealed = tournament and public.is_sealed(self.session, tournament.id)
        wanted = GameFilter.within(scope, name, rated=profile.record is not None)
        found = self._statuses(tournament.rules if tournament else scope.ladder, name)
        return self._render(
            "bot",
            rules,
            **told,
            # A count of the ladder's games would be at odds with a tournament's figures.
            statuses=[each for each in found if not (tournament and each.stage is Stage.RATED)],
            profile=profile,
            rules=rules,
            tournament=tournament,
            entrant=next((e.entered_as for e in played if e.tournament == scope.tournament), None),
            holder=None if tournament else self._holder(version, rules),
            progress=progress(self.session, rules, rated) if rules and rated else {},
            appearances=played[:_IN_A_MENU],
            series=self._series(tournament) if tournament else None,
            replaced=bool(entry and not entry.barred),
            disqualified=_disqualifications(
                [each for each in played if scope.ladder in (None, each.rules)], corrected
            ),
            corrected={(each.tournament, each.bot) for each in corrected if not each.undone},
            games=[] if sealed else self._glimpse(wanted),
            own={(each.tournament, each.entered_as) for each in played},
        )

    def games(self, wanted: GameFilter, before: int | None = None) -> str:
        found: Sequence[StoredGame] = []
        next_before = None
        if self.replays is not None:
            found = public.games_among(self.session, wanted, self.replays)
        elif not wanted.lacks_a_bot:
            found, next_before = public.find_games(self.session, wanted, PAGE_SIZE, before)
        number = wanted.tournament
        tournament = None if number is None else public.tournament(self.session, number)
        rules = tournament.rules if tournament else wanted.ladder
        return self._render(
            "games",
            rules,
            games=found,
            replays=len(self.replays or ()),
            total=self._total(wanted) if before or next_before else len(found),
            next_before=next_before,
            wanted=wanted,
            before=before,
            short=len(found) < PAGE_SIZE,
            tournament=tournament,
            finished=self._finished(wanted, rules),
            names=[each.name for each in self._versions if each.current],
            versions=[each for each in reversed(self._versions) if each.name == wanted.bot],
            own=public.entered_as(self.session, wanted.bot, wanted.version) if wanted.bot else (),
            bots_page=self._page_behind(wanted, found),
        )

    def replay(self, number: int, seat: int | None = None) -> str:
        game = public.game(self.session, number)
        game.check_seat(seat)
        tournament = public.tournament(self.session, game.tournament)
        owned = browsing.submitted_versions(self.session, tournament.version_ids.values())
        return self._render(
            "replay",
            game.rules,
            game=game,
            seat=seat,
            frames=frames(game, seat),
            tournament=tournament,
            pages=self._entrants_pages(tournament),
            submitted={name for name, key in tournament.version_ids.items() if key in owned},
            remote={each.name for each in tournament.plan.entrants if each.remote},
        )

    @cached_property
    def _versions(self) -> list[StoredVersion]:
        return browsing.versions(self.session)

    @cached_property
    def _ladders(self) -> dict[Rules, int]:
        return ladder_ids(self.session)

    @cached_property
    def _front(self) -> Rules | None:
        return front_ladder(self.session) or next(iter(self._ladders), None)

    def _carried(self, rules: Rules | None) -> Rules | None:
        """A site with one ladder has no need to name it."""
        return rules if rules in self._ladders and len(self._ladders) > 1 else None

    def _render(self, template: str, about: Rules | None, **values: Any) -> str:
        ladders = sorted(self._ladders, key=lambda each: (each.players, each.edition, each.tokens))
        return render(template, self.links, self._carried(about), ladders=ladders, **values)

    def _takes_uploads(self, rules: Rules | None) -> bool:
        return rules is None or servers.rules(self.session) in (None, rules)

    def _statuses(self, rules: Rules | None, name: str | None = None) -> list[BotStatus]:
        """A report keeps only what stays true."""
        found = statuses(self.session, self._versions, name, rules)
        return [each for each in found if self.links.live or each.stage is Stage.WITHDRAWN]

    def _closing(self) -> dict[str, object]:
        closes, closed = competition.closing_time(self.session), competition.is_closed(self.session)
        return {"closes": closes, "closed": closed}

    def _holder(self, version: StoredVersion, rules: Rules | None) -> Scope | None:
        """The record of another version that has this one's bot's row."""
        rows = boards.ladder_rows(self.session, self._ladders[rules]).versions if rules else {}
        for each in self._versions:
            if each.name == version.name and each.id in rows and each != version:
                return Scope(rules, None, each.version)
        return None

    def _series(self, tournament: StoredTournament) -> ShownSeries | None:
        parts = public.series(self.session, tournament)
        return self._shown(parts) if parts[1:] or tournament.extends else None

    def _featured(self, asked: Rules | None) -> ShownSeries | None:
        """It leads the front page, and the page of the ladder with its own rules."""
        number = tournaments.featured(self.session)
        first = public.tournament(self.session, number) if number else None
        if first is None or asked not in (None, first.rules):
            return None
        return self._shown(public.series(self.session, first))

    def _shown(self, parts: Sequence[StoredTournament]) -> ShownSeries:
        pages = {
            bot: page
            for each in reversed(parts)
            for bot, page in self._entrants_pages(each).items()
        }
        return ShownSeries(parts, self.live.of_series(self.session, parts), pages)

    def _entrants_pages(self, tournament: StoredTournament) -> dict[str, str | None]:
        return {
            entrant: self.links.bot(each.name, Scope(None, tournament.id, each.version))
            for entrant, each in public.entered_versions(self.session, tournament).items()
        }

    def _glimpse(self, wanted: GameFilter) -> Sequence[StoredGame]:
        """A few games, for the foot of a tournament's page or a bot's."""
        if self.replays is None:
            return public.find_games(self.session, wanted, _GLIMPSE)[0]
        return public.games_among(self.session, wanted, self.replays)

    def _finished(self, wanted: GameFilter, rules: Rules | None) -> list[int]:
        """The latest tournaments to which a list of games could be narrowed."""
        numbers = set(browsing.game_ranges(self.session, rules))
        if wanted.bot:
            entered = public.entered_as(self.session, wanted.bot, wanted.version)
            numbers &= {number for number, _ in entered}
        return sorted(numbers - browsing.sealed_tournaments(self.session))[::-1][:_IN_A_MENU]

    def _page_behind(self, wanted: GameFilter, found: Sequence[StoredGame]) -> str | None:
        """The bot's own, in the same scope. Only games show that it has one there."""
        if not wanted.bot or (not found and (wanted.ladder or wanted.tournament)):
            return None
        scope = replace(wanted.scope, ladder=None) if wanted.tournament else wanted.scope
        return self.links.bot(wanted.bot, scope)

    def _total(self, wanted: GameFilter) -> int | None:
        """Of a list that fills more than a page, where a stored figure gives it."""
        if wanted.tournament and wanted == GameFilter(wanted.tournament):
            return public.tournament(self.session, wanted.tournament).games
        return profiles.count_games(self.session, self.live, wanted)
