"""counting, with the advice of its review at four seats followed to the letter."""

from arena_sdk import Card, Move, run
from arena_sdk.opponents import read_opponents
from example_bots.counting_bot import Counting


def likeliest(odds):
    return max(
        ((chance, card) for card, chance in odds.items() if card is not Card.GUARD),
        default=(0, Card.PRINCESS),
    )


def guess_by_the_odds(move, targets, rivals):
    return move._replace(guess=likeliest(rivals[move.target])[1]) if move.guess else move


def aim_the_guard(move, targets, rivals):
    if not move.guess:
        return move
    seat = max([move.target, *targets], key=lambda seat: likeliest(rivals[seat])[0])
    return move if seat == move.target else Move(Card.GUARD, seat, likeliest(rivals[seat])[1])


def aim_the_baron(move, targets, rivals):
    if move.card is not Card.BARON or not targets:
        return move
    seat = min(
        [move.target, *targets], key=lambda seat: sum(c * p for c, p in rivals[seat].items())
    )
    return Move(Card.BARON, seat)


MENDED = {
    "Guesses without regard to what the opponent has played": guess_by_the_odds,
    "Aims the Guard at an opponent who is hard to guess": aim_the_guard,
    "Aims the Baron at an opponent who may well hold a high card": aim_the_baron,
}


class Mended(Counting):
    habits = MENDED  # the benchmark names two here

    def play(self, view):
        move, rivals = super().play(view), read_opponents(view).rivals
        targets = [seat for seat in rivals if not view.players[seat].protected]
        for habit in self.habits:
            move = MENDED[habit](move, targets, rivals)
        return move


if __name__ == "__main__":
    run(Mended)
