"""One set of standings from the rated games of several tournaments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from arena.errors import BadInput
from arena.model import Action, Entrant, RankedBy, Tally, distinct_names
from arena.model.schedule import count_tables
from arena.ratings.intervals import Contrast
from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.ratings.tallies import pooled
from arena.standings import documents
from arena.standings.play_offs import PlayOff, settle
from arena.standings.ranking import Standings, describe_rules, tournament_standings, verdict
from arena.store import boards
from arena.store.tournaments import StoredTournament
from arena.text import listed


@dataclass(frozen=True)
class CombinedResults:
    """`top` is the play-off that decided first place. `awaited` are parts yet to finish."""

    document: documents.Combined
    standings: Standings
    top: PlayOff | None
    awaited: Sequence[int]

    @property
    def verdict(self) -> str:
        final = not self.awaited
        return self.top.verdict(final=final) if self.top else verdict(self.standings, final=final)


def series_results(session: Session, parts: Sequence[StoredTournament]) -> CombinedResults:
    """From those that have finished, as the first must have."""
    awaited = [each.id for each in parts if not each.finished]
    return combine(session, [each for each in parts if each.finished], awaited)


def combine(
    session: Session, stored: Sequence[StoredTournament], awaited: Sequence[int] = ()
) -> CombinedResults:
    """Raises `BadInput` unless they have finished, under one set of rules, on different deals."""
    _check(stored)
    numbers = [each.id for each in stored]
    # Play-offs among the same bots add up. Without its series, one is a tournament like any other.
    matches = defaultdict(list)
    for each in stored:
        matches[each.contenders if each.extends in numbers else ()].append(each)
    standings = _standings(session, matches.pop(()))
    standings.provisional = bool(awaited)
    play_offs = [
        play_off
        for parts in sorted(matches.values(), key=lambda parts: parts[-1].id)
        for play_off in settle(standings, parts, _standings(session, parts))
    ]
    return results_from(stored, standings, play_offs, awaited)


def results_from(
    stored: Sequence[StoredTournament],
    standings: Standings,
    play_offs: Sequence[PlayOff],
    awaited: Sequence[int],
) -> CombinedResults:
    in_force = {
        (each.series_id, correction.bot): correction
        for each in reversed(stored)
        for correction in each.corrections
        if correction.bot and not correction.undone
    }
    withdrawn = {w.bot: w for each in stored for w in each.withdrawn if w.bot not in standings.keys}
    document = documents.Combined.of(
        standings,
        standings=standings.rows,
        tournaments=[each.id for each in stored],
        rules=stored[0].rules,
        games=sum(each.games for each in stored),
        corrections=[
            documents.CorrectionDocument.of(each)
            for each in sorted(in_force.values(), key=lambda each: each.created)
        ],
        withdrawn=[
            documents.WithdrawalDocument(bot=bot, reason=str(each.reason))
            for bot, each in withdrawn.items()
        ],
        play_offs=[each.document for each in play_offs],
    )
    top = next((each for each in reversed(play_offs) if each.document.first_rank == 1), None)
    return CombinedResults(document, standings, top, awaited)


def _standings(session: Session, stored: Sequence[StoredTournament]) -> Standings:
    if len(stored) == 1:
        return tournament_standings(session, stored[0])
    # An earlier release stored a disqualification with one part alone.
    barred = {
        (each.series_id, bot)
        for each in stored
        for bot in each.plan.entrants
        if bot.name in each.disqualified
    }
    everyone = dict.fromkeys(
        bot for each in stored for bot in each.rated_entrants if (each.series_id, bot) not in barred
    )
    keys = {bot: key for key, bot in enumerate(everyone)}
    ranked_by = RankedBy.together(each.ranked_by for each in stored)
    parts: list[tuple[list[int], Tally]] = []
    dealt: dict[tuple[str, tuple[Entrant, ...]], int] = {}
    for each in stored:
        entrants = {each.entrant_ids[bot.name]: bot for bot in each.plan.entrants}
        for table, tally in boards.tournament_tallies(session, each, ranked_by).items():
            seated = tuple(entrants[bot] for bot in table)
            if (first := dealt.setdefault((each.seed, seated), each.id)) != each.id:
                raise BadInput(
                    f"In tournaments {first} and {each.id}, {listed([b.name for b in seated])} "
                    "played the same deals, which would count twice. Leave one of the two out."
                )
            if not any((each.series_id, bot) in barred for bot in seated):
                parts.append(([keys[bot] for bot in seated], tally))
    rules, names = stored[0].rules, distinct_names(dict(enumerate(everyone)))
    standings = Standings(
        rated(
            pooled(parts),
            names,
            Parameters.for_table(rules.players, ranked_by),
            ranked_by=ranked_by,
        ),
        {key: replace(bot, name=names[key]) for bot, key in keys.items()},
        Contrast.SHARED_OPPONENTS,
    )
    if not stored[0].plan.newcomers:
        standings.tables = count_tables(len(keys), stored[0].settings)
    return standings


def _check(stored: Sequence[StoredTournament]) -> None:
    first = stored[0]
    for each in stored:
        each.purpose.check(Action.RANK, each.id)
        if not each.finished:
            error = BadInput(f"Tournament {each.id} has not finished.")
            raise error.suggest("Finish it", "tournament", "resume", each.id)
        if each.rules != first.rules:
            raise BadInput(
                f"Tournament {first.id} is {describe_rules(first.rules)}, but {each.id} is "
                f"{describe_rules(each.rules)}. Combine only tournaments with the same rules."
            )
