"""Checks a whole export: its seed, every game of its schedule, and then its table."""

from __future__ import annotations

import io
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from arena.model.games import Board, Outcome, Unit
from arena.ratings.intervals import Contrast
from arena.ratings.scorer import Scorer, by_deal
from arena.ratings.skill import Parameters
from arena.results import documents
from arena.results.documents import Document
from arena.results.export.differences import Difference, require, shown
from arena.results.export.read import Header, read
from arena.results.export.replay import replay
from arena.results.export.write import checksum
from arena.results.standings import Table, rank
from arena.results.verdict import head_to_head
from arena.text import listed, one_line
from arena_sdk.rules.deals import Dealer, seed_hash


@dataclass(frozen=True)
class Findings:
    """Counts go as far as the first `difference`. `unplayed` games were scheduled, but a bot in
    them was withdrawn or remote, and the export does not have them."""

    header: Header
    games: int
    unrated: int
    unplayed: int
    difference: str | None


def verify(
    file: io.BufferedReader, size: int, checked: Callable[[int, int], None] = lambda *_: None
) -> Findings:
    """Raises `BadInput` if `file` is no export. `checked` hears of (games done, games planned)."""
    header, lines = read(file, size)
    audit, difference = _Audit(header, checked), None
    try:
        audit.run(lines)
    except Difference as error:
        difference = one_line(str(error), 900)
    return Findings(header, audit.games, audit.unrated, audit.next - audit.games, difference)


class _Audit:
    def __init__(self, header: Header, checked: Callable[[int, int], None]) -> None:
        self.games = self.unrated = self.next = 0
        self._header, self._plan, self._checked = header, header.plan, checked
        self._decisions = 0
        excused = {
            index
            for index, bot in enumerate(self._plan.entrants)
            if bot.remote or bot.name in header.withdrawn
        }
        self._due = [n for n, table in enumerate(self._plan.tables) if excused.isdisjoint(table)]

    def run(self, lines: Iterable[tuple[int, Document]]) -> None:
        header, rules = self._header, self._plan.rules
        parameters = Parameters.for_table(rules.players)
        if header.tournament.get("seed_hash") != seed_hash(header.seed):
            raise Difference("The seed is not the one whose hash the tournament gives.")
        require("trueskill", header.trueskill, vars(parameters))
        self._claims(rules=documents.rules(rules), planned_games=self._plan.games)
        scorer = Scorer(Board(), rules.players, parameters)
        for deal in by_deal(self._rated(lines), rules.players):
            scorer.add(deal)
        self._skip_to(self._plan.games)
        self._claims(games=self.games, decisions=self._decisions)
        for index, bot in enumerate(self._plan.entrants):
            if bot.name not in header.withdrawn:
                scorer.score(index)
        self._check_table(scorer.close())

    def _claims(self, **expected: object) -> None:
        for key, value in expected.items():
            require(f"tournament.{key}", self._header.tournament.get(key), value)

    def _rated(self, lines: Iterable[tuple[int, Document]]) -> Iterator[Outcome]:
        first = self._header.first_game
        for number, record in lines:
            game_id = record.get("id")
            if type(game_id) is not int or not 0 <= game_id - first < self._plan.games:
                raise Difference(f"Line {number:,}: the schedule has no game {shown(game_id)}.")
            if game_id - first < self.next:
                raise Difference(f"Line {number:,}: game {game_id} is repeated, or out of order.")
            self._skip_to(game_id - first)
            try:
                outcome = self._check_game(record)
            except Difference as error:
                raise Difference(f"Game {game_id} (line {number:,}): {error}") from None
            self.games += 1
            self.next += 1
            self._checked(self.next, self._plan.games)
            if outcome:
                yield outcome
            else:
                self.unrated += 1

    def _skip_to(self, position: int) -> None:
        """Raise `Difference` if any game before `position` is both absent and due."""
        plan = self._plan
        if self._due and position > self.next:
            deal, table, _ = plan.locate(self.next)
            later, index = divmod(bisect_left(self._due, table), len(self._due))
            due = max(self.next, plan.position(deal + later, self._due[index], 0))
            if due < position:
                names = listed([plan.entrants[bot].name for bot in plan.tables[self._due[index]]])
                raise Difference(
                    f"Game {self._header.first_game + due}, between {names}, is missing or out "
                    "of order."
                )
        self.next = position

    def _check_game(self, record: Document) -> Outcome | None:
        header, plan = self._header, self._plan
        deal, table, rotation = plan.locate(self.next)
        entrants = tuple(plan.entrants[bot] for bot in plan.tables[table])
        unit = Unit(header.seed, header.settings, entrants, table, rotation, range(plan.deals))
        cards = unit.cards_of(deal)
        dealer = Dealer(header.seed, plan.rules, [bot.name for bot in entrants])
        bots = tuple(dealer.seating(plan.tables[table], deal, rotation))
        seats = [plan.entrants[bot].name for bot in bots]
        rated = header.withdrawn.isdisjoint(seats)
        _fields(record, tournament=header.id, deal=cards, seats=seats, rated=rated)
        game, forfeits = replay(plan.rules, dealer.decks(cards), record.get("rounds"))
        faults = [
            {"seat": seat, "bot": seats[seat], "kind": kind.value, "move": move}
            for seat, kind, move in forfeits
        ]
        _fields(record, tokens=list(game.tokens), ranks=list(game.ranks), faults=faults)
        if record.get("checksum") != checksum(record["rounds"]):
            raise Difference("its moves are legal, but not those that its checksum was made from.")
        self._decisions += len(game.choices) - len(forfeits)
        kinds = tuple((seat, kind) for seat, kind, _ in forfeits)
        return Outcome(self.next, bots, game.ranks, kinds) if rated else None

    def _check_table(self, board: Board) -> None:
        contrast = Contrast.SHARED_OPPONENTS if self._plan.newcomers else Contrast.MEAN_SCORE
        table = Table(rank(board, dict(enumerate(self._plan.entrants)), contrast), board, contrast)
        claimed = self._header.tournament["standings"]
        order = [row.bot for row in table.standings]
        require("The bot at standings", [row["bot"] for row in claimed], order)
        for found, row in zip(claimed, table.standings, strict=True):
            require(f"standings.{row.bot}", found, documents.standing(row))
        self._claims(
            head_to_head={
                bot: {other: met._asdict() for other, met in meetings.items()}
                for bot, meetings in head_to_head(table).items()
            }
        )


def _fields(record: Document, **expected: object) -> None:
    for key, value in expected.items():
        require(key, record.get(key), value)
