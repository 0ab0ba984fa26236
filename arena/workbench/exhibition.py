"""One game under the real referee, followed move by move. A person may take a seat."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from queue import SimpleQueue

from arena.builtins.bots import check_table
from arena.errors import BadInput, Failure
from arena.intake import variants
from arena.intake.find import StoredBots, find_bot
from arena.intake.names import free_name
from arena.launch import probe
from arena.launch.launcher import launching
from arena.model import Cause, Entrant, Settings, Snapshot, Unit, Withdrawal
from arena.model.settings import Limits, RuleChoices
from arena.referee.transport import Answers, Contestant, GameOver, Transport, Turn
from arena.replay.commentary import Commentary, ToldRound
from arena.standings.documents import Document
from arena.tournament.workers.interface import admit
from arena.workbench import human
from arena_sdk.rules import Rules, View
from arena_sdk.rules.engine import Dealer, Game

HUMAN = "human"
_FILLER = "greedy"
_MOST_SEATS = 6


class ExhibitionGame(Document):
    seed: str
    rules: Rules
    seats: list[str]
    rounds: list[ToldRound]
    ranks: Sequence[int]
    tokens: Sequence[int]


def set_table(
    words: list[str], rules: RuleChoices, limits: Limits, stored: StoredBots
) -> tuple[dict[str, Snapshot | None], Settings]:
    """The seats, and the settings. Unless `rules` say otherwise, there is a seat for each word."""
    if len(words) > _MOST_SEATS:
        raise BadInput(f"A table seats {_MOST_SEATS} at most, and {len(words)} are named.")
    table = rules.rules if "players" in rules.given else rules.but(players=max(2, len(words))).rules
    seats = seated(words, table.players, stored)
    check_table(filter(None, seats.values()), table)
    return seats, probe.settle(Settings(rules=table, limits=limits), filter(None, seats.values()))


def seated(words: list[str], players: int, stored: StoredBots) -> dict[str, Snapshot | None]:
    """The bots that `words` name, in order, with `None` for the human, and fillers after them."""
    if len(words) > players:
        raise BadInput(f"--players is {players}, but {len(words)} are named. Leave it out.")
    if words.count(HUMAN) > 1:
        raise BadInput("Only one seat can be human: two at one terminal would see both hands.")
    seats: dict[str, Snapshot | None] = {}
    for word in words + [_FILLER] * (players - len(words)):
        bot = None if word == HUMAN else find_bot(word, stored)
        seats[free_name(bot.name if bot else HUMAN, seats)] = bot
    return seats


def play_game(
    seats: Mapping[str, Snapshot | None], settings: Settings, seed: str, say: Callable[[str], None]
) -> ExhibitionGame:
    """It `say`s the game line by line. If a seat is a person's, only what that may see is told."""
    names, bots = list(seats), list(seats.values())
    onlooker = bots.index(None) if None in bots else None
    dealer = Dealer(seed, settings.rules, names)
    game = Game(settings.rules, dealer.decks(0))  # the referee has its own; this one follows it
    commentary = Commentary(game, names, onlooker)
    # The referee shuffles its entrants into their seats, so they are given in the inverse order.
    seat_of = sorted(range(len(names)), key=dealer.seating(range(len(names)), 0, 0).__getitem__)
    by_seat = [Entrant(name, bot.digest if bot else "") for name, bot in seats.items()]
    unit = Unit(seed, settings, tuple(by_seat[seat] for seat in seat_of), 0, 0, range(1))
    news: SimpleQueue[View | tuple[int | Cause, list[str]] | None] = SimpleQueue()
    person = _Person(news.put)
    guests = {} if onlooker is None else {by_seat[onlooker]: Contestant(person)}

    def tell(outputs: Iterable[str], news: Iterable[str] = ()) -> None:
        said = sorted(zip(seat_of, outputs, strict=False)) if onlooker is None else []
        printed = [line for seat, text in said if text for line in commentary.printed(seat, text)]
        for line in [*printed, *news]:
            say(line)

    with launching() as launcher:
        launched = {name: bot for name, bot in seats.items() if bot}
        for gone in admit(launched, settings.limits, launcher):
            if variants.variables(launched[gone.bot].files):
                variants.refuse(gone)
            raise _withdrawn(gone)
        result = launcher.play(unit, guests, lambda *decision: news.put(decision))
        result.add_done_callback(lambda _: news.put(None))
        tell([], commentary.news())
        while (item := news.get()) is not None:
            if isinstance(item, View):
                launcher.start(person.answer(item.legal_moves.index(human.ask(item, names))))
                continue
            ruling, outputs = item
            if isinstance(ruling, Cause):
                game.forfeit()
            else:
                game.choose(ruling)
            tell(outputs, commentary.news(ruling if isinstance(ruling, Cause) else None))
        for gone in result.result().withdrawals:
            raise _withdrawn(gone)
        tell(each.output for each in result.result().activities)
    return ExhibitionGame.of(game, seed=seed, seats=names, rounds=commentary.rounds)


class _Person(Transport):
    """Shows a person each of their turns. No clock runs."""

    timed = False

    def __init__(self, show: Callable[[View], None]) -> None:
        self._show = show

    def send(self, turns: Sequence[Turn], ended: Sequence[GameOver]) -> None:
        for turn in turns:
            self._show(turn.round.view(turn.round.turn))

    async def answer(self, move: int) -> None:
        self.hear(Answers([move]))


def _withdrawn(gone: Withdrawal) -> Failure:
    return Failure(f"{gone.bot} {gone.reason}\n{gone.output}".rstrip())
