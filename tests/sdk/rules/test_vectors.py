"""Rounds recorded from three other engines. They are not ours to ship, so they may be absent."""

import json
import os
from pathlib import Path

import pytest

from arena_sdk.rules import Card, Move, Round, Rules
from tests.support import ROOT

VECTORS = Path(os.environ.get("LOVELETTER_VECTORS", ROOT.parent / "shared" / "vectors"))


def card(name):
    return name and Card[name.upper()]


@pytest.mark.parametrize("file", ["classic-drtnf", "classic-tabletopgames", "2019-plammens"])
def test_recorded_rounds_replay_to_their_end_with_as_many_legal_moves(file):
    path = VECTORS / f"{file}.jsonl"
    if not path.exists():
        pytest.skip(f"{path.name} is outside test data; LOVELETTER_VECTORS names its folder")
    records = [json.loads(line) for line in path.read_text().splitlines()]
    assert len(records) == 300
    for record in records:
        rules = Rules(record["players"], record["edition"])
        current = Round(rules, [card(name) for name in record["deck"]], record["starter"])
        for move, count in zip(record["moves"], record["legal_counts"], strict=True):
            assert (current.turn, len(current.legal_moves)) == (move["seat"], count)
            current.play(Move(card(move["card"]), move.get("target"), card(move.get("guess"))))
            if not current.over and current.legal_moves[0].keep is not None:
                bottom = map(card, move["bottom"])
                current.play(Move(Card.CHANCELLOR, keep=card(move["keep"]), bottom=bottom))
        assert current.over
        left = {str(seat): hand[0].name.lower() for seat, hand in enumerate(current.hands) if hand}
        assert left == record["hands"]
        assert list(map(int, left)) == record["survivors"]
        assert list(current.winners) == record.get("winners", list(current.winners))
        bonus = [] if current.spy_bonus is None else [current.spy_bonus]
        assert bonus == record.get("spy_bonus", [])
