"""One set of standings from the rated games of several tournaments."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlmodel import Session

from arena.errors import BadInput
from arena.model import Action, Entrant, RankedBy, Tally, distinct_names
from arena.ratings.intervals import Contrast
from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.ratings.tallies import pooled
from arena.standings import documents
from arena.standings.ranking import Standings, describe_rules
from arena.store import boards, tournaments
from arena.store.tournaments import StoredTournament
from arena.text import listed


def combined_standings(
    session: Session, numbers: Iterable[int]
) -> tuple[documents.Combined, Standings]:
    """Raises `BadInput` unless they have finished, under one set of rules, on different deals."""
    stored = [tournaments.load(session, number) for number in sorted(set(numbers))]
    _check(stored)
    everyone = dict.fromkeys(bot for each in stored for bot in each.rated_entrants)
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
            parts.append(([keys[bot] for bot in seated], tally))
    rules, names = stored[0].rules, distinct_names(dict(enumerate(everyone)))
    parameters = Parameters.for_table(rules.players, ranked_by)
    standings = Standings(
        rated(pooled(parts), names, parameters, ranked_by=ranked_by),
        {key: replace(bot, name=names[key]) for bot, key in keys.items()},
        Contrast.SHARED_OPPONENTS,
    )
    document = documents.Combined.of(
        standings,
        standings=standings.rows,
        tournaments=[each.id for each in stored],
        rules=rules,
        games=sum(each.games for each in stored),
        corrections=[
            documents.CorrectionDocument.of(correction)
            for each in stored
            for correction in each.corrections
            if correction.bot and not correction.undone
        ],
    )
    return document, standings


def _check(stored: Sequence[StoredTournament]) -> None:
    first = stored[0]
    for each in stored:
        each.purpose.check(Action.RANK, each.id)
        if not each.finished:
            raise BadInput(
                f"Tournament {each.id} has not finished. Finish it: "
                f"arena tournament resume {each.id}"
            )
        if each.rules != first.rules:
            raise BadInput(
                f"Tournament {first.id} is {describe_rules(first.rules)}, but {each.id} is "
                f"{describe_rules(each.rules)}. Combine only tournaments with the same rules."
            )
