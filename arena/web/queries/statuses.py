"""Where each bot's latest upload and its current version stand, from the check to a rating."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum

from sqlmodel import Session

from arena.model import Limits, Settings, WithdrawalKind
from arena.model.reasons import Rejection
from arena.store import boards, competition, servers, uploads
from arena.store.bots import StoredVersion
from arena.web.queries.ladders import FEW_GAMES, ladder_ids
from arena_sdk.rules import Rules

_NEWS_SECONDS = 3600


class Stage(StrEnum):
    CHECKING = "checking"
    QUEUED = "queued"
    PLAYING = "playing"
    RATED = "rated"
    REFUSED = "refused"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class BotStatus:
    """An upload has no `version` until it is accepted.

    `games` are those played so far. It is playing in `tournament`, or was withdrawn from it.
    """

    bot: str
    stage: Stage
    since: datetime
    version: StoredVersion | None = None
    submitted: bool = True
    games: int = 0
    tournament: int | None = None
    reason: Rejection | WithdrawalKind | None = None
    check_flags: Sequence[str] = ()

    @property
    def provisional(self) -> bool:
        return self.stage is Stage.RATED and self.games < FEW_GAMES

    @property
    def label(self) -> str:
        return "Provisional" if self.provisional else self.stage.capitalize()

    @property
    def is_news(self) -> bool:
        """A submission is news while it is under way or in trouble, and for a while after."""
        settled = self.stage in (Stage.RATED, Stage.REFUSED)
        old = time.time() - self.since.timestamp() > _NEWS_SECONDS
        return self.submitted and not (settled and old)


def statuses(
    session: Session,
    versions: Sequence[StoredVersion],
    name: str | None = None,
    rules: Rules | None = None,
) -> list[BotStatus]:
    """Of every bot, or of one, with the latest first. A bot's upload comes before its version.

    They speak only of games by `rules`. With none, they speak of the server's ladder, and of any
    tournament that a bot is playing in or was withdrawn from.
    """
    served, limits = servers.rules(session) or Rules(), servers.limits(session) or Limits()
    flags = Settings(rules=served, limits=limits).as_flags(for_others=True)
    checks = [
        BotStatus(each.name, stage, _moment(each.created), reason=each.rejection, check_flags=flags)
        for each in uploads.unaccepted(session)
        for stage in [Stage.REFUSED if each.rejection else Stage.CHECKING]
        if name in (None, each.name)
    ]
    current = [each for each in versions if each.current and name in (None, each.name)]
    in_play = [each for each in current if not each.retired]
    found = [*checks, *_of_versions(session, in_play, rules)]
    return sorted(found, key=lambda each: each.since, reverse=True)


def _of_versions(
    session: Session, versions: Sequence[StoredVersion], rules: Rules | None
) -> Iterator[BotStatus]:
    """An organiser's own bot has one only while it is withdrawn, or plays for its first rating."""
    ids, served = [each.id for each in versions], servers.rules(session)
    entered = {each.id: each.entered for each in competition.on_ladder(session)}
    ladders = ladder_ids(session).items()
    ladder = next((key for own, key in ladders if (rules or served) in (None, own)), 0)
    ranked = boards.ladder_rows(session, ladder).versions
    unranked = [each for each in ids if each not in ranked]
    scores = boards.ladder_scores(session, ids)
    withdrawn = uploads.last_withdrawn(session, ids, rules)
    playing = uploads.playing(session, unranked, rules)
    for version in versions:
        submitted, out = version.id in entered, withdrawn.get(version.id)
        since = _moment(entered[version.id]) if submitted else version.created
        score = scores.get((version.id, ladder))
        games = score.games if score else 0
        status = BotStatus(version.name, Stage.QUEUED, since, version, submitted, games)
        # To submit the same files again is to ask for another try.
        if out and out.created > entered.get(version.id, 0):
            yield replace(status, stage=Stage.WITHDRAWN, tournament=out.tournament, reason=out.kind)
        elif version.id in playing:
            number, more = playing[version.id]
            yield replace(status, stage=Stage.PLAYING, tournament=number, games=games + more)
        elif submitted and version.id in ranked:
            yield replace(status, stage=Stage.RATED)
        elif submitted and (rules is None or served in (None, rules)):  # no other has a queue
            yield status


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
