"""counting, with the advice of its review at four seats followed."""

from arena_sdk import Card, Move, run
from arena_sdk.opponents import read_opponents
from example_bots.counting_bot import Counting


def likeliest(odds):
    return max(
        ((chance, card) for card, chance in odds.items() if card is not Card.GUARD),
        default=(0, Card.PRINCESS),
    )


def guess_by_the_odds(view, move, targets, rivals):
    return move._replace(guess=likeliest(rivals[move.target])[1]) if move.guess else move


def aim_the_guard(view, move, targets, rivals):
    if not move.guess:
        return move
    seat = max([move.target, *targets], key=lambda seat: likeliest(rivals[seat])[0])
    return move if seat == move.target else Move(Card.GUARD, seat, likeliest(rivals[seat])[1])


def guess_lower(view, move, targets, rivals):
    if not move.guess:
        return move
    odds = rivals[move.target]
    lower = [card for card in sorted(odds) if Card.GUARD < card <= move.guess]
    return move._replace(guess=max(lower, key=lambda c: round(odds[c], 6), default=move.guess))


def guard_the_leader(view, move, targets, rivals):
    if not move.guess or view.players[move.target].known_card:
        return move
    unknown = [seat for seat in targets if not view.players[seat].known_card]
    seat = max([move.target, *unknown], key=lambda seat: view.players[seat].tokens)
    return move._replace(target=seat)


def aim_the_baron(view, move, targets, rivals):
    if move.card is not Card.BARON or not targets:
        return move
    seat = min(
        [move.target, *targets], key=lambda seat: sum(c * p for c, p in rivals[seat].items())
    )
    return Move(Card.BARON, seat)


# A target is chosen before its guess.
MENDED = {
    "Aims the Guard at an opponent who is behind on tokens": guard_the_leader,
    "Aims the Guard at an opponent who is hard to guess": aim_the_guard,
    "Aims the Baron at an opponent who may well hold a high card": aim_the_baron,
    "Guesses without regard to what the opponent has played": guess_by_the_odds,
    "Guesses a high card when the opponent's play points to a lower one": guess_lower,
}


class Mended(Counting):
    habits = MENDED  # the benchmark names two here

    def play(self, view):
        move, rivals = super().play(view), read_opponents(view).rivals
        targets = [seat for seat in rivals if not view.players[seat].protected]
        for mend in [mend for habit, mend in MENDED.items() if habit in self.habits]:
            move = mend(view, move, targets, rivals)
        return move


if __name__ == "__main__":
    run(Mended)
