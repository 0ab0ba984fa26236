"""Keeps the ladder going: one ordinary tournament after another, while there is more to learn."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from typing import NoReturn

from sqlmodel import Session

from arena.competition import built_ins
from arena.competition.hosting import Hosting
from arena.competition.matchmaking import Candidate, Lineup, next_lineup
from arena.competition.routing import Online, Router
from arena.errors import Failure
from arena.intake.find import Field
from arena.launch.launched import Lag
from arena.launch.launcher import launching
from arena.model import Entrant
from arena.model.schedule import cost_of, new_seed
from arena.standings.ranking import ladder_standings
from arena.store import boards, bots, competition, corrections, owners, tournaments
from arena.store.database import Database
from arena.store.ladders import ENOUGH_GAMES
from arena.text import counted, some
from arena.tournament import run
from arena.tournament.workers.interface import Workers

OpenWorkers = Callable[[], AbstractContextManager[Workers]]

_POLL_SECONDS = 0.5
_LINGER_SECONDS = 60
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 300.0
_STRIKES = 3
# Workers keep whatever they have admitted, so they are renewed once so many of those are gone.
_MOST_DEPARTED = 10
log = logging.getLogger(__name__)


@dataclass
class _Form:
    """How a version has fared since it was `entered`, or since the server started."""

    entered: float
    hosted: int = 0
    withdrawals: int = 0
    visit: int = 0


class LadderKeeper:
    def __init__(
        self,
        db: Database,
        hosting: Hosting,
        online: Online,
        open_workers: OpenWorkers,
        lag: Lag,
    ) -> None:
        self._db, self._hosting, self._online = db, hosting, online
        self._open_workers, self._lag = open_workers, lag
        built_in = built_ins.on_ladder(db, hosting.settings.rules)
        self._built_in = {Entrant(bot.name, bot.digest): bot for bot in built_in}
        self._forms: dict[Entrant, _Form] = {}
        self._resumptions: Counter[int] = Counter()
        self._created = 0
        self._pause = _FIRST_PAUSE
        self._idle_with: object = None
        self._cost: str | None = None

    def run(self) -> NoReturn:
        """Only `KeyboardInterrupt` ends it: whatever else goes wrong is logged and tried again."""
        while True:
            try:
                self.tell_cost()
                self.catch_up(_LINGER_SECONDS)
                time.sleep(_POLL_SECONDS)
            except Exception as error:
                unexpected = not isinstance(error, Failure)
                log.error("The ladder rests for %.0fs: %s", self._pause, error, exc_info=unexpected)
                time.sleep(self._pause)
                self._pause = min(2 * self._pause, _LONGEST_PAUSE)

    def tell_cost(self) -> None:
        """Log how many games a large field makes, if that has changed since it was last told."""
        with self._db.read() as session:
            entrants = len(owners.everyone(session))
            built_in = len(self._built_in_at_play(session))
        cost = entrants and cost_of(entrants + built_in, self._hosting.settings)
        if cost and cost != self._cost:
            self._cost, most = cost, self._hosting.ladder_games
            log.info("With one for each owner, %s --ladder-games aims at %d a bot.", cost, most)

    def catch_up(self, linger: float = 0) -> None:
        """Play on one set of workers, until they are stale or have idled for `linger` seconds."""
        if (work := self._next()) is None:
            return
        with self._open_workers() as pool, launching(lag=self._lag) as here:
            workers = Router(pool, here, self._hosting.workers, self._online)
            busy_at = time.monotonic()
            while work is not None or time.monotonic() - busy_at < linger:
                if work is None:
                    time.sleep(_POLL_SECONDS)
                else:
                    self._play(work, workers)
                    busy_at, self._pause = time.monotonic(), _FIRST_PAUSE
                    departed = workers.admitted.keys() - {bot.digest for bot in self._forms}
                    if len(departed) > _MOST_DEPARTED:
                        return
                work = self._next()

    def _built_in_at_play(self, session: Session) -> list[Entrant]:
        retired = bots.retired_names(session, [bot.name for bot in self._built_in])
        return [bot for bot in self._built_in if bot.name not in retired]

    def _next(self) -> Lineup | int | None:
        """A tournament to start, or the id of one to finish."""
        with self._db.read() as session:
            unfinished = [
                number
                for number in competition.unfinished_on_ladder(session)
                if self._resumptions[number] < _STRIKES
                and tournaments.load(session, number).status is tournaments.Status.INTERRUPTED
            ]
            in_play = competition.on_ladder(session)
            built_in = self._built_in_at_play(session)
            corrected = corrections.on_ladder(session, self._hosting.settings.rules)
        entered = {each.bot: each.entered for each in in_play}
        owned = set(entered)
        entered |= dict.fromkeys(built_in, 0)
        self._forms = {
            bot: form if (form := self._forms.get(bot)) and form.entered == when else _Form(when)
            for bot, when in entered.items()
        }
        if unfinished and not self._hosting.unsafe:
            return unfinished[0]
        visits = {bot: visit.number for bot, visit in self._online().items()}
        ready = {
            bot: visits.get(bot, 0)
            for bot, form in self._forms.items()
            if form.withdrawals < _STRIKES
            and (bot in visits if bot.remote else not (bot in owned and self._hosting.unsafe))
        }
        if owned.isdisjoint(ready) or self._idle_with == (ready, entered, corrected):
            return None
        with self._db.read() as session:
            candidates = self._candidates(session, ready)
            absent = len(owners.everyone(session)) - len({each.owner_id for each in in_play})
        chosen = next_lineup(candidates, self._hosting, self._created, absent)
        self._idle_with = None if chosen else (ready, entered, corrected)
        if chosen is None:
            log.info("The ladder is idle: there is nothing left to learn.")
        return chosen

    def _candidates(self, session: Session, visits: Mapping[Entrant, int]) -> list[Candidate]:
        rules = self._hosting.settings.rules
        stored = {Entrant(v.name, v.digest, v.remote): v.id for v in bots.versions(session)}
        ids = {bot: stored[bot] for bot in visits if bot in stored}
        ladder = next((each.id for each in boards.ladders(session) if each.rules == rules), 0)
        scores = boards.ladder_scores(session, ids.values())
        standings = ladder_standings(session, **asdict(rules))[1] if ladder else None
        rows = {standings.keys[row.bot]: row for row in standings.rows} if standings else {}
        candidates = []
        for bot, visit in visits.items():
            form, version = self._forms[bot], ids.get(bot, 0)
            candidate = Candidate(
                bot, hosted=form.hosted, arrived=visit != form.visit and bot.remote
            )
            if standings and (score := scores.get((version, ladder))):
                row, lone = rows.get(version), version in standings.board.apart
                candidate = replace(
                    candidate,
                    games=0 if lone else score.games,
                    placed=row is not None and row.rank_range[0] == row.rank_range[1],
                    pace=score.seconds / score.games,
                    lacking=0 if row else max(0, ENOUGH_GAMES - score.games),
                )
            candidates.append(candidate)
        return candidates

    def _play(self, work: Lineup | int, workers: Router) -> None:
        # In a resumed one, a remote bot may have seen the cards of a unit that was never stored.
        workers.seats_remote = isinstance(work, Lineup)
        if isinstance(work, Lineup):
            number = self._create(work, workers)
        else:
            number = work
            self._resumptions[number] += 1
            log.info("Resuming tournament %d.", number)
        run.play(self._db, number, workers, sandbox=self._hosting.settings.limits.sandbox)
        with self._db.read() as session:
            tournament = tournaments.load(session, number)
        log.info("Tournament %d is over: %s.", number, counted(tournament.games, "game"))
        if isinstance(work, Lineup):
            self._note_withdrawals(work, tournament)
        if not tournament.games:
            time.sleep(_POLL_SECONDS)

    def _create(self, chosen: Lineup, workers: Workers) -> int:
        self._created += 1
        visits = self._online()
        for bot in chosen.hosts:
            self._forms[bot].hosted += 1
            self._forms[bot].visit = visits[bot].number if bot in visits else 0
        with self._db.read() as session:
            field = {
                bot.name: self._built_in.get(bot)
                or bots.snapshot(session, bot.name, bot.digest, bot.remote)
                for bot in sorted(chosen.field, key=lambda bot: bot.name)
            }
        seed = new_seed()
        with self._db.write() as session:
            competition.mark_as_ladders(session, seed)
        hosts = sorted(bot.name for bot in chosen.hosts)
        name = f"Ladder: {some(hosts, 4 if len(hosts) == 4 else 3)}"
        number = run.create(
            self._db, Field(field), chosen.settings, workers, seed=seed, name=name, newcomers=hosts
        )
        log.info("Tournament %d has %s. %s.", number, counted(len(field), "bot"), name)
        return number

    def _note_withdrawals(self, played: Lineup, tournament: tournaments.StoredTournament) -> None:
        why = {withdrawal.bot: withdrawal.reason for withdrawal in tournament.withdrawn}
        for bot in played.field:
            form = self._forms[bot]
            form.withdrawals = form.withdrawals + 1 if bot.name in why else 0
            if form.withdrawals:
                log.warning("Withdrawn: %s %s", bot.name, why[bot.name])
            if form.withdrawals == _STRIKES:
                log.warning("%s sits out until it is submitted again.", bot.name)
