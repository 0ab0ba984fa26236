"""The lines of JSON are the protocol's own JSON form."""

import json
import random

import pytest
from google.protobuf import json_format

from arena_sdk._wire import lines, whole
from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import Rules
from arena_sdk.rules.engine import Dealer, Game
from arena_sdk.v1 import referee_pb2 as pb


def own_form(message):
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


@pytest.mark.parametrize("edition", ["classic", "2019"])
@pytest.mark.parametrize("players", range(2, 7))
def test_a_line_is_what_protobuf_makes_of_the_same_message(edition, players):
    rules, rng = Rules(players, edition, 2), random.Random(players)
    game, told = Game(rules, Dealer("lines", rules, "ab").decks(0), keep_rounds=True), 0
    while not game.over:
        turn = Turn(7, 2**64 - 1, 0.25, game.round, game.ended[told:])
        (message,) = pb.PlayResponse.FromString(whole.response([turn], (), 2**32 - 1)).batch.turns
        assert json.loads(lines.turn_line(turn, 2**32 - 1)) == own_form(message)
        assert json.loads(lines.lines_of([message], ())) == own_form(message)
        told = len(game.ended)
        if rng.random() < 0.02:
            game.forfeit()
        else:
            game.choose(rng.randrange(len(game.round.legal_moves)))
    over = GameOver(7, 0, 0, game.ranks, game.tokens, game.ended)
    batch = own_form(pb.PlayResponse.FromString(whole.response((), [over], 0)).batch)
    assert json.loads(lines.game_over_line(over)) == {"gamesEnded": batch["gamesEnded"]}
    (ended,) = pb.PlayResponse.FromString(whole.response((), [over], 0)).batch.games_ended
    assert json.loads(lines.lines_of((), [ended])) == {"gamesEnded": batch["gamesEnded"]}
    assert lines.time_up_line(0) == '{"timeUp":{"turn":0}}\n'
