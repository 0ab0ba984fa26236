"""A game in words. A card that an event hides stays hidden."""

from collections.abc import Iterable, Sequence

from arena.text import listed
from arena_sdk.rules import Card, Move, View, events
from arena_sdk.rules.engine import Game


def cards(some: Iterable[Card]) -> str:
    return listed([str(card) for card in some])


def a(card: Card | None) -> str:
    """`a Guard`, `the King`, or `a card`."""
    return f"the {card}" if card and card >= Card.KING else f"a {card or 'card'}"


def describe(event: events.Event, names: Sequence[str]) -> str:
    """One sentence. `names` are by seat."""
    who = names[event.seat]
    match event:
        case events.Dealt(card=card):
            return f"{who} is dealt {a(card)}."
        case events.Drew(card=card):
            return f"{who} draws {a(card)}."
        case events.Played(seat, card, target, guess):
            return f"{who} plays {describe_move(Move(card, target, guess), seat, names)}."
        case events.Saw(target=target, card=None):
            return f"{who} looks at {names[target]}'s card."
        case events.Saw(target=target, card=card):
            return f"{who} sees that {names[target]} holds {a(card)}."
        case events.Compared(target=target, card=None):
            return f"{who} and {names[target]} compare cards."
        case events.Compared(_, target, card, theirs):
            tie = ": a tie" if card is theirs else ""
            return f"{who}'s {card} meets {names[target]}'s {theirs}{tie}."
        case events.Discarded(card=card):
            return f"{who} discards {a(card)}."
        case events.Swapped(target=target, card=None):
            return f"{who} and {names[target]} swap cards."
        case events.Swapped(_, target, card, theirs):
            return f"{who} gives {names[target]} {a(card)}, and takes {a(theirs)}."
        case events.Returned(_, count, bottom):
            what = listed([a(card) for card in bottom]) or ("a card", "two cards")[count - 1]
            return f"{who} puts {what} under the pile."
        case events.Eliminated(card=card):
            return f"{who} is out" + (f", holding {a(card)}." if card else ".")
        case events.Forfeited(cards=held):
            return f"{who} forfeits" + (f", holding {cards(held)}." if held else ".")
        case events.Showed(card=card):
            return f"{who} shows {a(card)}."


def describe_move(move: Move, seat: int, names: Sequence[str]) -> str:
    """Words that follow "plays"."""
    if move.keep is not None:
        return f"{a(move.card)}, keeping {a(move.keep)} and returning {cards(move.bottom)}"
    words = a(move.card)
    if move.target is not None:
        words += " on " + ("themselves" if move.target == seat else names[move.target])
    elif move.card in (Card.GUARD, Card.PRIEST, Card.BARON, Card.KING):
        words += ", with nobody to target"
    return words + (f", guessing {move.guess}" if move.guess else "")


def describe_view(view: View, names: Sequence[str]) -> list[str]:
    """The position, a line for the viewer's hand and one for each seat."""
    aside = f"; face up: {cards(view.face_up)}" if view.face_up else ""
    lines = [f"{names[view.seat]} holds {cards(view.hand)}; {view.deck_size} in the pile{aside}"]
    for player in view.players:
        facts = [f"{player.tokens} of {view.rules.tokens} tokens"]
        facts += [f"discarded {cards(player.discards)}"] if player.discards else []
        facts += ["out"] if player.out else ["protected"] if player.protected else []
        facts += [f"known to hold {a(player.known_card)}"] if player.known_card else []
        lines.append(f"seat {player.seat}, {names[player.seat]}: {'; '.join(facts)}")
    return lines


def describe_ending(game: Game, names: Sequence[str], plural: str = "win") -> list[str]:
    """Who won a game that is over, and what forfeits had to do with that."""
    won = winners([seat for seat, rank in enumerate(game.ranks) if rank == 1], names, plural)
    gone = listed([names[seat] for seat in game.forfeited])
    if len(game.forfeited) == len(names) - 1:
        return [f"{won} the game by forfeit.", f"{gone} forfeited, so tokens do not count."]
    return [f"{won} the game.", *[f"Last place goes to {gone}, for forfeiting."] * bool(gone)]


def winners(seats: Iterable[int], names: Sequence[str], plural: str = "win") -> str:
    """`ann wins`, or `ann and bob win`."""
    who = [names[seat] for seat in seats]
    return f"{listed(who)} {'wins' if len(who) == 1 else plural}"
