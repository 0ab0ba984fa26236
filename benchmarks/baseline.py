"""What speed is measured against: our engine and bots, a move at a time, as text over TCP.

python -m benchmarks.baseline GAMES    prints the number of decisions
"""

import socket
import subprocess
import sys

from arena_sdk.bot import seated
from arena_sdk.rules import Card, Move, Rules, View
from arena_sdk.rules.engine import Dealer, Game
from example_bots.random_bot import Random

RULES = Rules()
CARDS = tuple(Card)


def lines(connection):
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection.makefile("rw", buffering=1)


def bot(port):
    """It is sent only its hand and its moves, which flatters the baseline."""
    player, moves = seated(Random, 0), {}
    with socket.create_connection(("127.0.0.1", port)) as connection:
        stream = lines(connection)
        while line := stream.readline():
            seat, hand, *legal = line.split()
            for word in legal:
                if word not in moves:
                    card, target, guess = (int(n) if n else None for n in word.split(","))
                    moves[word] = Move(CARDS[card], target, guess and CARDS[guess])
            hand, legal = tuple(CARDS[int(n)] for n in hand), tuple(moves[word] for word in legal)
            view = View(int(seat), RULES, hand, legal, (), (), 0, (), {})
            stream.write(f"{legal.index(player.play(view))}\n")
            stream.flush()


def referee(games):
    dealer, decisions, words = Dealer("baseline", RULES, "ab"), 0, {}
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = [sys.executable, "-m", __spec__.name, "bot", str(server.getsockname()[1])]
        bots = [subprocess.Popen(command) for _ in range(2)]
        streams = [lines(server.accept()[0]) for _ in bots]
    for deal in range(games):
        game = Game(RULES, dealer.decks(deal))
        while not game.over:
            seat, legal = game.round.turn, game.round.legal_moves
            if legal not in words:
                fields = [["" if n is None else str(int(n)) for n in move[:3]] for move in legal]
                words[legal] = " ".join(map(",".join, fields))
            hand = "".join(str(int(card)) for card in game.round.hands[seat])
            streams[seat].write(f"{seat} {hand} {words[legal]}\n")
            streams[seat].flush()
            game.choose(int(streams[seat].readline()))
        decisions += len(game.choices)
    for stream in streams:
        stream.close()
    for process in bots:
        process.kill()
        process.wait()
    return decisions


if __name__ == "__main__":
    bot(int(sys.argv[2])) if sys.argv[1] == "bot" else print(referee(int(sys.argv[1])))
