"""Checks a whole export: its seed, every game of its schedule, and then its standings."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import product

from pydantic import Field

from arena.export.read import Difference, plan_of, read, require, shown
from arena.export.write import (
    CARD_NAMES,
    Header,
    WrittenGame,
    WrittenMove,
    checksum,
    format_for,
    written_move,
    written_pairs,
    written_round,
)
from arena.model import FaultKind, Finish, Order, Outcome, Plan, RankedBy, Settings, Unit
from arena.ratings.order import listing
from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.ratings.tallies import by_deal, tallied
from arena.standings import documents
from arena.standings.documents import Document
from arena.standings.ranking import Standings, contrast_of
from arena.text import listed, one_line
from arena_sdk.rules import Card, IllegalMove, Move, Round
from arena_sdk.rules.engine import Dealer, Game, seed_hash

_CARDS = {name: Card(card) for card, name in CARD_NAMES.items()}
# An `Outcome` without its position.
_Result = tuple[tuple[int, ...], tuple[int, ...], tuple[tuple[int, FaultKind], ...]]


class Findings(Document):
    """Counts go as far as the first `difference`. An unplayed game was scheduled, but a bot in it
    was withdrawn or remote, and the export does not have it."""

    verified: bool = False
    difference: str | None = None
    tournament: int
    seed_hash: str
    games: int = 0
    unrated_games: int = 0
    unplayed_games: int = 0
    on_trust: dict[str, list[str]] = Field(exclude=True)


def verify(
    file: io.BufferedReader, size: int, checked: Callable[[int, int], None] = lambda *_: None
) -> Findings:
    """Raises `BadInput` if `file` is no export. `checked` hears of (games done, games planned)."""
    header, lines = read(file)
    audit = _Audit(header, plan_of(header, size), checked)
    try:
        audit.run(lines)
        audit.findings.verified = True
    except Difference as error:
        audit.findings.difference = one_line(str(error), 900)
    return audit.findings


class _Audit:
    def __init__(self, header: Header, plan: Plan, checked: Callable[[int, int], None]) -> None:
        self._header, self._plan, self._checked = header, plan, checked
        self._claimed, self._seed = header.tournament, header.tournament.seed or ""
        self._decisions = 0
        self._withdrawn = {each.bot for each in self._claimed.withdrawn}
        disqualified = {each.bot for each in self._claimed.disqualified}
        self._unrated = self._withdrawn | disqualified
        remote = [bot.name for bot in plan.entrants if bot.remote]
        self.findings = Findings(
            tournament=self._claimed.id,
            seed_hash=seed_hash(self._seed),
            on_trust={
                "withdrawn": sorted(self._withdrawn),
                "disqualified": sorted(disqualified),
                "remote": remote,
            },
        )
        excused = {
            n for n, bot in enumerate(plan.entrants) if bot.remote or bot.name in self._withdrawn
        }
        self._due = [n for n, table in enumerate(plan.tables) if excused.isdisjoint(table)]

    def run(self, lines: Iterable[tuple[int, WrittenGame]]) -> None:
        plan, claimed = self._plan, self._claimed
        players, order = plan.rules.players, self._header.order
        ranked_by = RankedBy.of(order, players)
        parameters = Parameters.for_table(players, ranked_by)
        if claimed.seed_hash != self.findings.seed_hash:
            raise Difference("The seed is not the one whose hash the tournament gives.")
        if order is Order.PAIRS:
            require("order", order, Order.for_table(players))
        require("format", self._header.format, format_for(order))
        if "ranked_by" in claimed.model_fields_set:  # An earlier release's export does not say.
            _fields("tournament.", claimed, ranked_by=ranked_by)
        require("trueskill", self._header.trueskill, vars(parameters))
        _fields("tournament.", claimed, rules=plan.rules, planned_games=plan.games)
        results = self._results(lines)
        self._check_complete(results)
        _fields("tournament.", claimed, games=self.findings.games, decisions=self._decisions)
        names = {
            n: bot.name for n, bot in enumerate(plan.entrants) if bot.name not in self._unrated
        }
        finishes = {
            result: Finish.of([names[bot] for bot in result[0]], result[1])
            for result in set(results.values())
            if names.keys() >= set(result[0])
        }
        self._check_order({position: finishes.get(each) for position, each in results.items()})

        def outcomes() -> Iterator[Outcome]:
            return (Outcome(n, *results[n]) for n in sorted(results) if results[n] in finishes)

        tallies = tallied(by_deal(outcomes(), players), ranked_by)
        in_order = outcomes() if order is Order.SCHEDULE else None
        board = rated(tallies, names, parameters, in_order, ranked_by)
        standings = Standings(board, dict(enumerate(plan.entrants)), contrast_of(plan))
        require("The bot at standings", [row.bot for row in claimed.standings], [*standings.keys])
        for found, row in zip(claimed.standings, standings.rows, strict=True):
            row.owner, row.built_in = found.owner, found.built_in  # which no game can show
            require(f"standings.{row.bot}", found, row)
        _fields("tournament.", claimed, head_to_head=standings.head_to_head)

    def _results(self, lines: Iterable[tuple[int, WrittenGame]]) -> dict[int, _Result]:
        """By position, in the order of the file."""
        results: dict[int, _Result] = {}
        shared: dict[_Result, _Result] = {}  # games that end alike take the memory of one
        for number, record in lines:
            position = record.id - self._header.schedule.first_game
            if not 0 <= position < self._plan.games:
                raise Difference(f"Line {number:,}: the schedule has no game {shown(record.id)}.")
            if position in results:
                raise Difference(f"Line {number:,}: game {record.id} is repeated.")
            try:
                result = self._check_game(position, record)
            except Difference as error:
                raise Difference(f"Game {record.id} (line {number:,}): {error}") from None
            results[position] = shared.setdefault(result, result)
            self.findings.games += 1
            self.findings.unrated_games += not record.rated
            self._checked(len(results), self._plan.games)
        return results

    def _check_complete(self, played: Collection[int]) -> None:
        """Raise `Difference` at the first game that is both absent and due."""
        plan = self._plan
        for deal in range(plan.deals if self._due else 0):
            for table, rotation in product(self._due, range(plan.rules.players)):
                if (position := plan.position(deal, table, rotation)) not in played:
                    names = listed([plan.entrants[bot].name for bot in plan.tables[table]])
                    number = self._header.schedule.first_game + position
                    raise Difference(f"Game {number}, between {names}, is missing.")
        self.findings.unplayed_games = plan.games - len(played)

    def _check_order(self, games: Mapping[int, Finish | None]) -> None:
        first = self._header.schedule.first_game
        for found, due in zip(games, listing(games, self._header.order), strict=True):
            if found != due:
                raise Difference(
                    f"Game {first + found} is out of order: game {first + due} should be there."
                )

    def _check_game(self, position: int, record: WrittenGame) -> _Result:
        plan = self._plan
        deal, table, rotation = plan.locate(position)
        entrants = tuple(plan.entrants[bot] for bot in plan.tables[table])
        cards = Unit(self._seed, Settings(), entrants, table, rotation, range(0)).cards_of(deal)
        dealer = Dealer(self._seed, plan.rules, [bot.name for bot in entrants])
        bots = tuple(dealer.seating(plan.tables[table], deal, rotation))
        seats = [plan.entrants[bot].name for bot in bots]
        counts = self._unrated.isdisjoint(seats)
        _fields("", record, tournament=self._claimed.id, deal=cards, seats=seats, rated=counts)
        game = Game(plan.rules, dealer.decks(cards))
        faults = _replay(game, record)
        _fields("", record, tokens=list(game.tokens), ranks=list(game.ranks), faults=faults)
        _fields("", record, rated_pairs=written_pairs(record, self._header.order))
        if record.checksum != checksum(record.rounds):
            raise Difference("its moves are legal, but not those that its checksum was made from.")
        self._decisions += len(game.choices) - len(faults)
        return bots, game.ranks, tuple((each.seat, each.kind) for each in faults)


def _fields(prefix: str, document: Document, **expected: object) -> None:
    for key, value in expected.items():
        require(prefix + key, getattr(document, key), value)


def _replay(game: Game, written: WrittenGame) -> list[documents.FaultDocument]:
    """Play `game` to its end. Raises `Difference`, in words that follow the game's number."""
    faults: list[documents.FaultDocument] = []
    for number, record in enumerate(written.rounds, 1):
        where = f"round {number}"
        if game.over:
            raise Difference(f"{where} comes after the game's end.")
        current, starter, deck = game.round, game.starter, game.decks[-1]
        require(f"{where}: deck", record["deck"], [CARD_NAMES[card] for card in deck])
        require(f"{where}: starter", record["starter"], starter)
        for count, move in enumerate(record["moves"], 1):
            try:
                _make(game, current, move)
            except (Difference, IllegalMove) as error:
                raise Difference(f"{where}, move {count}: {str(error).rstrip('.')}.") from None
            if kind := move.get("forfeit"):
                seat, made = move["seat"], len(game.choices)
                faults.append(
                    documents.FaultDocument(
                        seat=seat, bot=written.seats[seat], kind=kind, move=made
                    )
                )
        if not current.over:
            raise Difference(f"{where} stops before its end.")
        require(f"{where}:", record, written_round(current, starter, deck, record["moves"]))
    if not game.over:
        raise Difference("it stops before anybody has won.")
    return faults


def _make(game: Game, current: Round, written: WrittenMove) -> None:
    if current.over:
        raise Difference("the round had ended.")
    require("seat", written["seat"], seat := current.turn)
    if kind := written.get("forfeit"):
        require("move", written, {"seat": seat, "forfeit": kind})
        game.forfeit()
        return
    try:
        card, guess = _CARDS[written["card"]], written.get("guess")
        decisions = [Move(card, written.get("target"), None if guess is None else _CARDS[guess])]
        if "keep" in written:
            bottom = [_CARDS[name] for name in written["bottom"]]
            decisions.append(Move(card, keep=_CARDS[written["keep"]], bottom=bottom))
    except KeyError:
        raise Difference(f"{shown(written)} is not a move.") from None
    for move in decisions:
        if move not in current.legal_moves:
            current.play(move)  # which raises, naming the rule
        game.choose(current.legal_moves.index(move))
    require("move", written, written_move(seat, decisions[-1]))
