"""`arena bot similar`: from the bots that the organiser names to the pairs worth a look."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from arena.builtins.bots import check_table
from arena.competition.final import as_served
from arena.competition.similar.asking import POSITIONS, ask
from arena.competition.similar.likeness import Likeness, Moves, likeness
from arena.competition.similar.public import public_bots
from arena.errors import BadInput, Failure
from arena.intake.find import Field, find_field, named
from arena.launch import probe
from arena.model import Settings, Snapshot
from arena.model.settings import Machines, RuleChoices
from arena.notes import note
from arena.standings.documents import Document, WithdrawalDocument
from arena.standings.ranking import describe_rules
from arena.store import bots as stored_bots
from arena.store import competition
from arena.store.opening import BotsInStore, reading
from arena.text import counted, listed
from arena.tournament.workers.interface import Workers, open_workers
from arena_sdk.rules import Rules

_MOST_PAIRS = 5000


class SimilarPair(Document):
    """`public` names a bot that anybody can read, if both are close to it."""

    bots: tuple[str, str]
    agreement: float
    rare_agreement: float
    identical: bool
    public: str | None
    alike: bool

    def remark(self) -> str:
        if self.identical:
            return "identical files"
        return f"both are close to {self.public}, which anybody can read" if self.public else ""


class Similarity(Document):
    """`unchanged` lists, under each starter, the bots that play just as it does."""

    rules: Rules
    positions: int
    bots: list[str]
    pairs: list[SimilarPair]
    unchanged: dict[str, list[str]]
    left_out: list[WithdrawalDocument]

    def heading(self) -> str:
        found = counted(sum(pair.alike for pair in self.pairs), "pair")
        return (
            f"Compared {counted(len(self.bots), 'bot')} in {self.positions} positions "
            f"({describe_rules(self.rules)}): {found} alike."
        )

    def remarks(self) -> Iterator[str]:
        for starter, bots in self.unchanged.items():
            yield f"Playing just as {starter} does, and so paired with nobody: {listed(bots)}."
        for each in self.left_out:
            yield f"Left out: {each.bot} {each.reason}"
        if any(pair.alike for pair in self.pairs):
            yield "Playing alike is a reason to read two bots' code, and no proof of copying."


def similar_named(
    words: Sequence[str],
    submitted: bool,
    place: str,
    settings: Settings,
    chosen: RuleChoices,
    machines: Machines,
) -> Similarity:
    """With `submitted`, the uploads join in, under the rules and limits of a final."""
    if not (words or submitted):
        raise BadInput("Name the bots, a folder of them or a download, or give --submitted.")
    field = find_field(words, BotsInStore(place)) if words else Field({})
    if submitted:
        with reading(place) as session:
            uploads = [each.bot for each in competition.in_final(session)]
            bots = [*stored_bots.snapshots(session, uploads).values(), *field.bots.values()]
            settings = as_served(session, settings, chosen)
        if not uploads:
            raise BadInput("No bot has been submitted. Is --db the one that `arena serve` uses?")
        field = Field(named(bots), field.unreadable, field.notes)
    if remote := [name for name, bot in field.bots.items() if bot.remote]:
        raise BadInput(f"Leave out {listed(remote)}: the arena has no files of a remote bot.")
    if len(field.bots) + len(field.unreadable) < 2:
        raise BadInput("There is only one bot here. Name another to compare it with.")
    settings = probe.settle(settings, field.bots.values(), on_a_cluster=bool(machines.cluster))
    check_table(field.bots.values(), settings.rules)
    for line in field.notes:
        note(line)
    with open_workers(machines, settings.limits) as workers:
        return similarity(field, settings, workers)


def similarity(field: Field, settings: Settings, workers: Workers) -> Similarity:
    public = public_bots(field.bots.values())
    answers = ask([*(each.bot for each in public), *field.bots.values()], settings, workers)
    known: dict[str, Moves] = {}
    for bot, _ in public:
        if not isinstance(answer := answers[bot.digest], str):
            known[bot.name] = answer
        elif "bot.toml" in bot.files:
            note(f"Warning: bots that grew from {bot.name} may be paired, since it {answer}")
        else:
            raise Failure(f"Bots are judged against {bot.name}, and it {answer}")
    reasons = {each.bot: str(each.reason) for each in field.unreadable}
    moves: dict[str, Moves] = {}
    for name, bot in field.bots.items():
        if isinstance(answer := answers[bot.digest], str):
            reasons[name] = answer
        else:
            moves[name] = answer
    found = likeness(
        np.array(list(moves.values()), np.int16).reshape(len(moves), 2, POSITIONS),
        np.array(list(known.values())),
        [role for bot, role in public if bot.name in known],
    )
    near = [list(known)[each] if each >= 0 else None for each in found.near]
    unchanged = defaultdict(list)
    for name, starter, is_unchanged in zip(moves, near, found.unchanged, strict=True):
        if starter and is_unchanged:
            unchanged[starter].append(name)
    return Similarity(
        rules=settings.rules,
        positions=POSITIONS,
        bots=list(moves),
        pairs=_pairs({name: field.bots[name] for name in moves}, found, near),
        unchanged=unchanged,
        left_out=[WithdrawalDocument(bot=bot, reason=why) for bot, why in sorted(reasons.items())],
    )


def _pairs(
    bots: Mapping[str, Snapshot], found: Likeness, near: Sequence[str | None]
) -> list[SimilarPair]:
    """All that are alike, and then the closest of the rest."""
    names = list(bots)
    files = np.unique([bot.contents for bot in bots.values()], return_inverse=True)[1]
    identical = files[:, None] == files
    alike = (found.alike | identical) & ~(found.unchanged[:, None] | found.unchanged)
    ones, others = every = np.triu_indices(len(names), 1)
    order = np.lexsort((-found.agreement[every], -found.rare_agreement[every], ~alike[every]))
    order = order[: max(_MOST_PAIRS, alike[every].sum())]
    return [
        SimilarPair(
            bots=(names[one], names[other]),
            agreement=round(found.agreement[one, other], 4),
            rare_agreement=round(found.rare_agreement[one, other], 4),
            identical=bool(identical[one, other]),
            public=near[one] if near[one] == near[other] else None,
            alike=bool(alike[one, other]),
        )
        for one, other in zip(ones[order], others[order], strict=True)
    ]
