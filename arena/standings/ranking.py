"""The standings of a tournament or of a ladder, and what they come to."""

import math
from collections.abc import Mapping
from dataclasses import astuple
from functools import cached_property

from sqlmodel import Session

from arena.builtins.bots import built_in_digests
from arena.errors import Missing
from arena.model import Action, Board, Entrant, FaultKind, Plan, RankedBy, short_version
from arena.model.schedule import count_tables
from arena.ratings.intervals import Contrast, Evidence, rank_ranges, weigh, win_intervals
from arena.standings import documents, scoring
from arena.standings.documents import Meeting, Standing, TableWarning, WarningKind
from arena.standings.warnings import warnings_of
from arena.store import boards, corrections, owners, servers
from arena.store.tournaments import StoredTournament
from arena.text import some
from arena_sdk.rules import Rules

_PROVISIONAL_GAMES = 6000
_MOST_ADVISED = 200_000  # games, at all tables together
_NAMED = 3
_LEVEL = 0.01  # A lead of fewer standard errors is too small to forecast from.
_LIKELY = 0.84  # standard errors to spare, so that a gap shows four times in five


class Standings:
    """Those of `entrants` that have a score on `board`, by rating and then by name.

    `keys`, `scores` and `head_to_head` are by name, best first.
    """

    provisional = False
    """Whether the games that would settle them are planned already."""

    def __init__(self, board: Board, entrants: Mapping[int, Entrant], contrast: Contrast) -> None:
        rated = entrants.keys() & board.scores.keys()
        order = sorted(rated, key=lambda key: (-board.scores[key].rating, entrants[key].name))
        ranges, intervals = rank_ranges(board, order, contrast), win_intervals(board)
        for key, own in board.apart.items():
            intervals[key] = win_intervals(Board(board.scores, own))[key]
        self.board, self.contrast, self.ranked_by = board, contrast, board.ranked_by
        self.tables = len(board.tallies)
        """How many would have to play more games."""
        self._entrants = {key: entrants[key] for key in order}
        self.keys = {entrants[key].name: key for key in order}
        self.scores = {name: board.scores[key] for name, key in self.keys.items()}
        self.rows = [
            Standing.of(
                score,
                rank=rank,
                rank_range=ranges[key],
                bot=name,
                version=short_version(entrants[key].digest),
                remote=entrants[key].remote,
                owner=entrants[key].owner,
                built_in=entrants[key].digest in built_in_digests() and not entrants[key].owner,
                win_rate=score.wins / max(score.games, 1),
                win_rate_interval=[round(end, 6) for end in intervals[key]],
                faults={kind: score.faults.get(kind, 0) for kind in FaultKind},
            )
            for rank, (key, (name, score)) in enumerate(
                zip(order, self.scores.items(), strict=True), 1
            )
        ]

    def sort_by_rank(self) -> None:
        """Call this when a play-off has changed the ranks of `rows`."""
        self.rows.sort(key=lambda row: row.rank)
        self.keys = {row.bot: self.keys[row.bot] for row in self.rows}
        self.scores = {row.bot: self.scores[row.bot] for row in self.rows}

    @property
    def seconds_per_move(self) -> dict[str, float | None]:
        return {name: score.seconds_per_move for name, score in self.scores.items()}

    @cached_property
    def evidence(self) -> Evidence:
        return weigh(self.board, list(self.keys.values()), self.contrast)

    @cached_property
    def warnings(self) -> list[TableWarning]:
        found = warnings_of(self.board, self._entrants)
        premature = WarningKind.UNCONNECTED if self.provisional else None
        return [each for each in found if each.kind is not premature]

    @cached_property
    def head_to_head(self) -> dict[str, dict[str, Meeting]]:
        met = {name: self.board.meetings(key) for name, key in self.keys.items()}
        return {
            name: {
                other: Meeting(games=own[key][0], share=own[key][1])
                for other, key in self.keys.items()
                if key in own
            }
            for name, own in met.items()
        }


def contrast_of(plan: Plan) -> Contrast:
    return Contrast.SHARED_OPPONENTS if plan.newcomers else Contrast.MEAN_SCORE


def tournament_standings(session: Session, tournament: StoredTournament) -> Standings:
    """Until it finishes they are provisional, from its first games."""
    tournament.purpose.check(Action.RANK, tournament.id)
    if tournament.finished:
        board = boards.tournament_board(session, tournament)
    else:
        board = scoring.score(session, tournament, _PROVISIONAL_GAMES)
    entrants = {tournament.entrant_ids[each.name]: each for each in tournament.plan.entrants}
    standings = Standings(board, entrants, contrast_of(tournament.plan))
    standings.provisional = not tournament.finished
    if not tournament.plan.newcomers:  # More games would fill the tables that a withdrawal emptied.
        standings.tables = count_tables(len(standings.rows), tournament.settings)
    return standings


def tournament_document(
    tournament: StoredTournament, standings: Standings
) -> documents.TournamentDocument:
    withdrawn = [
        documents.WithdrawalDocument(bot=w.bot, reason=str(w.reason)) for w in tournament.withdrawn
    ]
    return documents.TournamentDocument.of(
        tournament,
        seed=(tournament.finished and tournament.seed) or None,
        standings=standings.rows,
        seconds_per_move=standings.seconds_per_move,
        head_to_head=standings.head_to_head,
        withdrawn=withdrawn,
        warnings=standings.warnings,
        disqualified=[
            documents.Disqualification(bot=bot, reason=reason)
            for bot, reason in tournament.disqualified.items()
        ],
        corrections=[documents.CorrectionDocument.of(each) for each in tournament.corrections],
    )


def ladder_standings(
    session: Session,
    players: int | None = None,
    edition: str | None = None,
    tokens: int | None = None,
    *,
    also: int | None = None,
) -> tuple[documents.LadderDocument, Standings]:
    """The latest ladder that fits. Raises `Missing` if none does.

    Its board `also` holds the version with that id, though it may have no row.
    """
    ladders, asked = boards.ladders(session), (players, edition, tokens)
    fitting = (
        each
        for each in ladders
        if all(wish in (None, has) for wish, has in zip(asked, astuple(each.rules), strict=True))
    )
    ladder = next(fitting, None)
    if ladders and not ladder:
        choices = "; ".join(rules_flags(each.rules) for each in ladders)
        raise Missing(f"No ladder has those rules. There are: {choices}")
    if ladder is None:
        return empty_ladder(session, None)
    rows, board = (
        boards.ladder_rows(session, ladder.id),
        boards.ladder_board(session, ladder.id, also),
    )
    standings = Standings(board, rows.versions, Contrast.SHARED_OPPONENTS)
    for row in standings.rows:
        row.waiting = short_version(rows.waiting[row.bot]) if row.bot in rows.waiting else None
    document = documents.LadderDocument.of(
        standings,
        standings=standings.rows,
        rules=ladder.rules,
        other_ladders=[each.rules for each in ladders if each is not ladder],
        corrections=_corrections(session, ladder.rules),
    )
    return document, standings


def empty_ladder(
    session: Session, rules: Rules | None
) -> tuple[documents.LadderDocument, Standings]:
    """One for which no tournament counts yet."""
    nobody = Standings(Board(), {}, Contrast.SHARED_OPPONENTS)
    corrected = _corrections(session, rules)
    return documents.LadderDocument.of(
        nobody, standings=[], rules=rules, other_ladders=[], corrections=corrected
    ), nobody


def _corrections(session: Session, rules: Rules | None) -> list[documents.CorrectionDocument]:
    return [documents.CorrectionDocument.of(each) for each in corrections.on_ladder(session, rules)]


def front_ladder(session: Session) -> Rules | None:
    """The rules of the server's own ladder, once it has entrants or games. A site opens on it."""
    rules = servers.rules(session)
    own = (each for each in boards.ladders(session) if each.rules == rules)
    has_games = any(boards.ladder_rows(session, each.id).versions for each in own)
    return rules if has_games or owners.everyone(session) else None


def describe_rules(rules: Rules) -> str:
    return f"{rules.edition}, {rules.players} players, first to {rules.tokens}"


def rules_flags(rules: Rules) -> str:
    return f"--edition {rules.edition} --players {rules.players} --tokens {rules.tokens}"


def verdict(standings: Standings, *, final: bool) -> str:
    """A few plain sentences. `final` is for a tournament that has finished."""
    said = _conclusion(standings, final)
    if said and standings.ranked_by is RankedBy.PLACES:
        return f"{said} An earlier release began these games, so places count, and not only wins."
    return said


def _conclusion(standings: Standings, final: bool) -> str:
    rows, keys = standings.rows, standings.keys
    if len(rows) < 2 or not rows[0].games:
        return "Too few games were rated to name a winner." if rows else ""
    leader, *others = keys
    evidence = standings.evidence
    opening = f"{leader} {'wins' if final else 'leads'}"
    rivals = [bot for bot in others if keys[bot] not in evidence.worse[keys[leader]]]
    if not rivals:
        clear = f"{opening}, and is better than every other bot with 95% confidence."
        odd = [each.bots for each in standings.warnings if each.kind is WarningKind.LOPSIDED]
        if losers := [loser for winner, loser in odd if winner == leader]:
            return f"{clear} But that counts its odd result against {some(losers, _NAMED)}."
        return clear
    if betters := [bot for bot in rivals if keys[leader] in evidence.worse[keys[bot]]]:
        return (
            f"{opening} on rating, but {some(betters, _NAMED)} scored better, with 95% confidence."
        )
    doubt = f"{opening} on rating, but the games cannot tell it from {some(rivals, _NAMED)}."
    if standings.provisional:
        return f"{doubt} More are still to be played."
    if any((keys[leader], keys[bot]) not in evidence.leads for bot in rivals):
        return f"{doubt} To settle the top, play them in one tournament, at every table."
    if (more := _games_needed(standings)) is None:
        return f"{doubt} Too little separates them, so treat them as tied."
    total = more * standings.tables
    if total > _MOST_ADVISED:
        return (
            f"{doubt} Settling that would take about {total:,} more games, so treat them as tied."
        )
    cost = f" a table ({total:,} in all)" if standings.tables > 1 else ""
    return f"{doubt} If the gap is real, about {more:,} more games{cost} should settle the top."


def games_to_settle(standings: Standings) -> int | None:
    """How many more at each table, if that would settle the top at a cost within reason."""
    more = _games_needed(standings)
    return more if more and more * standings.tables <= _MOST_ADVISED else None


def _games_needed(standings: Standings) -> int | None:
    """How many more at each table, if the top is open and more would settle it.

    That is until the best scorer's narrowest lead would clear the bar. Leads grow as sqrt(games).
    """
    keys, evidence = list(standings.keys.values()), standings.evidence
    contenders = [bot for bot in keys if bot not in evidence.worse[keys[0]]]
    if len(contenders) < 2 or any(keys[0] in evidence.worse[bot] for bot in contenders):
        return None
    if any((keys[0], bot) not in evidence.leads for bot in contenders[1:]):
        return None
    narrowest, best = max(
        (min(evidence.leads.get((bot, other), 0.0) for other in contenders if other != bot), bot)
        for bot in contenders
    )
    if narrowest < _LEVEL:
        return None
    played = [tally.games for bots, tally in standings.board.tallies.items() if best in bots]
    growth = ((evidence.bar + _LIKELY) / narrowest) ** 2
    more = max(10.0, sum(played) / len(played) * (growth - 1))
    step: int = 10 ** max(1, int(math.log10(more)) - 1)
    return math.ceil(more / step) * step
