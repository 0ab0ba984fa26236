"""`arena tournament verify` passes what is true, and names the first thing that is not."""

import contextlib
import copy
import io
import json
import os
import random
import tracemalloc
from concurrent.futures import Future
from dataclasses import replace
from operator import itemgetter
from time import process_time

import pytest

from arena.errors import BadInput
from arena.export.verify import verify
from arena.export.write import checksum
from arena.intake.find import Field, find_field
from arena.store.database import open_database
from arena.text import printable
from arena.tournament import run
from arena_sdk.rules.engine import seed_hash
from tests.conftest import Tournaments
from tests.direct import direct_workers  # noqa: F401
from tests.support import configured, write_bot

RICH = {"edition": "2019", "games": 9, "tokens": 2}
SHAKY = """
if view.legal_moves[0].keep is not None and self.rng.random() < 0.5 or self.rng.random() < 0.05:
    raise ValueError
return self.rng.choice(view.legal_moves)
"""


FAULT = {"seat": 0, "bot": "random", "kind": "crash", "move": 1}


class Dropping:
    """Workers at which a remote bot gets fresh deals, and leaves before the last."""

    def __init__(self, workers):
        self.size, self.admit, self._workers = workers.size, workers.admit, workers
        self.last_words = workers.last_words

    def play(self, unit):
        here = tuple(replace(entrant, remote=False) for entrant in unit.entrants)
        deals = range(2 * unit.deals.stop)
        result = self._workers.play(replace(unit, entrants=here, deals=deals)).result()
        fresh = result.games[unit.rotation : -2 : 2]
        games = tuple(game._replace(deal=deal) for deal, game in enumerate(fresh))
        future = Future()
        future.set_result(replace(result, games=games))
        return future


@pytest.fixture(scope="module")
def exports(tmp_path_factory, workers):
    folder = tmp_path_factory.mktemp("exports")
    shaky = write_bot(folder / "shaky.py", SHAKY)
    broken = write_bot(folder / "broken.py", "1 / 0")
    dead = write_bot(folder / "dead.py", top="1 / 0")
    with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
        play = Tournaments(db, workers)
        play("random", "greedy", "cautious", games=4, tokens=2)
        play("random", "greedy", "cautious", shaky, players=3, max_tables=2, **RICH)
        play("random", "greedy", broken, games=20, tokens=1)
        play("random", dead)
        field, settings = (
            find_field(["random", "greedy", "cautious"], {}),
            configured(games=2, tokens=1),
        )
        number = run.create(db, field, settings, workers, seed="new", newcomers=["greedy"])
        run.play(db, number, workers)
        far = replace(field.bots["greedy"], name="far", remote=True)
        field = Field({"far": far, "random": field.bots["random"]})
        number = run.create(db, field, configured(games=6, tokens=1), workers, seed="far")
        run.play(db, number, Dropping(workers))
        names = ["plain", "forfeits", "withdrawal", "no tables", "newcomer", "remote"]
        return {name: play.export(number) for number, name in enumerate(names, 1)}


@pytest.fixture
def export(exports):
    return copy.deepcopy(exports["plain"])


def text(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def findings(content):
    data = content if isinstance(content, bytes) else text(content).encode()
    return verify(io.BufferedReader(io.BytesIO(data)), len(data))


def test_every_kind_of_true_export_passes(exports):
    found = {name: findings(lines) for name, lines in exports.items()}
    assert {name: each.difference for name, each in found.items()} == dict.fromkeys(exports)
    assert all(found[name].games == len(lines) - 1 for name, lines in exports.items())
    assert any(game["faults"] for game in exports["forfeits"][1:])
    assert '"keep"' in text(exports["forfeits"])
    assert (found["withdrawal"].unrated_games, found["withdrawal"].unplayed_games) == (10, 30)
    assert [game["deal"] for game in sorted(exports["remote"][1:], key=itemgetter("id"))] == [
        0,
        1,
        2,
        3,
    ]
    assert found["remote"].unplayed_games == 2


def test_a_forfeit_is_fed_as_a_loss_to_the_winners_alone(exports):
    forfeits = [game for game in exports["forfeits"][1:] if game["faults"]]
    assert any(len(game["faults"]) == 1 for game in forfeits)
    for game in forfeits:
        winners = [bot for bot, rank in zip(game["seats"], game["ranks"], strict=True) if rank == 1]
        own = [pair for pair in game["rated_pairs"] if "shaky" in pair]
        assert own == [[winner, "shaky"] for winner in winners]


def test_only_games_above_two_seats_are_fed_in_pairs_and_those_are_checked(exports):
    assert (exports["plain"][0]["format"], "rated_pairs" in exports["plain"][1]) == (1, False)
    header, first, *rest = exports["forfeits"]
    assert (header["format"], header["order"]) == (2, "pairs")
    swapped = first | {"rated_pairs": [pair[::-1] for pair in first["rated_pairs"]]}
    assert "rated_pairs[0][0] is" in findings([header, swapped, *rest]).difference
    assert "format is 1" in findings([header | {"format": 1}, first, *rest]).difference


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_needs_no_database_and_reads_what_powershell_saves(arena, export, encoding):
    (arena.folder / "e.jsonl").write_text(text(export) + "\n", encoding, newline="\r\n")
    said = arena("tournament", "verify", "e.jsonl").stdout
    assert said.startswith("Tournament 1 is verified: 12 games")
    assert seed_hash("a test") in said
    assert [path.name for path in arena.folder.iterdir()] == ["e.jsonl"]


def test_a_difference_exits_1_and_is_named_in_json_too(arena, export):
    (arena.folder / "e.jsonl").write_text(text(each for each in export if each.get("id") != 3))
    missing = "Game 3, between cautious and random, is missing."
    assert missing in arena("tournament", "verify", "e.jsonl", code=1).stderr
    result = arena.json("tournament", "verify", "e.jsonl", code=1)
    assert (result["verified"], result["difference"], result["games"]) == (False, missing, 11)


@pytest.mark.parametrize(
    "content", [None, b"", b"Rank,Bot\n", b"[]", b"{}", b"\xff\xfe\0", b"[" * 9999]
)
def test_a_file_that_is_no_export_exits_2_with_the_cure(arena, content):
    if content is not None:
        (arena.folder / "e.jsonl").write_bytes(content)
    assert "arena tournament export" in arena("tournament", "verify", "e.jsonl", code=2).stderr


def at(lines, path):
    """The container and the key that a path such as `1.rounds.0` leads to."""
    *steps, last = (int(step) if step.lstrip("-").isdigit() else step for step in path.split("."))
    for step in steps:
        lines = lines[step]
    return lines, last


def backwards(items):
    return items[::-1]


def one_more(number):
    return number + 1


@pytest.mark.parametrize(
    ("path", "change", "named"),
    [
        ("0.tournament.seed", str.upper, "The seed is not"),
        ("0.trueskill.beta", one_more, "trueskill.beta is"),
        ("0.schedule.deals", one_more, "tournament.planned_games is 12, but should be 18"),
        ("0.tournament.games", one_more, "tournament.games is 13"),
        ("0.tournament.decisions", one_more, "tournament.decisions is"),
        ("0.tournament.standings", backwards, "The bot at standings[0] is"),
        ("0.tournament.standings.0.rating", lambda rating: rating + 1e-4, ".rating is"),
        ("0.tournament.standings.1.rank", one_more, ".rank is 3, but should be 2"),
        ("0.tournament.standings.1.rank_range", lambda _: [2, 2], ".rank_range[0] is 2"),
        ("0.tournament.standings.2.wins", one_more, ".wins is"),
        ("0.tournament.standings.2.faults.crash", one_more, ".faults.crash is 1"),
        ("0.tournament.head_to_head.greedy.random.games", one_more, "greedy.random.games is 5"),
        (
            "0.tournament.withdrawn",
            lambda _: [{"bot": "greedy", "reason": ""}],
            "): rated is",
        ),
        ("2.deal", one_more, "Game 2 (line 3): deal is 1"),
        ("2.seats", backwards, "Game 2 (line 3): seats[0] is"),
        ("2.rated", lambda _: False, "Game 2 (line 3): rated is false"),
        ("2.ranks", backwards, "Game 2 (line 3): ranks[0] is"),
        ("2.tokens.1", one_more, "Game 2 (line 3): tokens[1] is"),
        ("2.faults", lambda _: [FAULT], "Game 2 (line 3): faults is"),
        ("2.faults", lambda _: [{"seat": 0}], "Line 3 is not sound at `faults.0.bot`"),
        ("2.rounds.0.moves.0", lambda move: move | {"note": 1}, "`rounds.0.moves.0.note`"),
        ("2.rounds", lambda rounds: rounds[:-1], "stops before anybody has won"),
        ("2.rounds", lambda rounds: rounds + rounds[-1:], "comes after the game's end"),
        ("2.rounds.1.deck", backwards, "Game 2 (line 3): round 2: deck["),
        ("2.rounds.1.starter", one_more, "round 2: starter is"),
        ("2.rounds.1.winners", lambda _: [], "round 2: winners is []"),
        ("2.rounds.0.moves", lambda moves: moves[:-1], "round 1 stops before its end"),
        ("2.rounds.0.moves", lambda moves: moves + moves[-1:], "the round had ended"),
        ("2.rounds.0.moves.0.seat", one_more, "round 1, move 1: seat is 1"),
        ("2.rounds.0.moves.0.card", lambda _: "spy", "move 1: seat 0 played the Spy while"),
    ],
)
def test_a_change_is_named(export, path, change, named):
    container, key = at(export, path)
    container[key] = change(container[key])
    assert named.replace("Game 2 ", f"Game {export[2]['id']} ") in findings(export).difference


def test_a_kind_of_fault_that_an_export_leaves_out_counts_as_none(exports):
    """So that an export outlives the addition of a kind."""
    for name, holds in (("plain", True), ("forfeits", False)):
        lines = copy.deepcopy(exports[name])
        for row in lines[0]["tournament"]["standings"]:
            del row["faults"]["error"]
        assert (findings(lines).difference is None) == holds


def test_one_wrong_guess_swapped_for_another_is_caught_by_the_checksum(export):
    moves = (move for game in export[1:] for each in game["rounds"] for move in each["moves"][:-1])
    move = next(move for move in moves if "guess" in move)
    told = []
    for guess in {"priest", "baron", "king"} - {move["guess"]}:
        move["guess"] = guess
        told.append(findings(export).difference)
    assert all(told)
    assert any("not those that its checksum was made from" in each for each in told)


def test_games_that_are_removed_repeated_or_cut_short_are_named(export):
    last = export[-1]["id"]
    assert findings(export[:-1]).difference.startswith(f"Game {last}, between ")
    assert findings(export[:1]).difference.startswith("Game 1, ")
    assert findings(export + export[-1:]).difference.startswith(f"Line 14: game {last} is repeated")
    assert findings(text(export).encode()[:-9]).difference.startswith("Line 13 is not")


def test_games_in_another_order_than_the_header_names_do_not_verify(export):
    header, *games = export
    assert header["order"] == "spread"
    assert "out of order" in findings([header, *games[::-1]]).difference
    assert "out of order" in findings([header | {"order": "schedule"}, *games]).difference


def test_a_withdrawal_excuses_only_that_bots_games(exports):
    lines = exports["withdrawal"]
    for gone in [game for game in lines[1:] if game["rated"]][::3]:
        rest = [line for line in lines if line is not gone]
        assert findings(rest).difference.startswith(f"Game {gone['id']}, between greedy and random")


def test_a_key_given_twice_is_refused_since_readers_differ_on_which_counts(export):
    twice = text(export).replace('"ranks":', '"ranks": [1, 1], "ranks":', 1)
    assert findings(twice.encode()).difference.startswith("Line 2 is not")


def test_a_header_that_names_a_bot_twice_is_refused(export):
    export[0]["schedule"]["bots"].append("random")
    with pytest.raises(BadInput, match="each bot once"):
        findings(export)


def test_a_header_cannot_ask_for_more_work_than_its_file_could_hold(export):
    header = export[0]
    header["schedule"].update(bots=[f"{n:04}" for n in range(5000)], max_tables=100_000)
    with pytest.raises(BadInput, match="too short"):
        findings(export)
    header["schedule"].update(bots=["a", "b"], remote=["a"], deals=10**9)
    header["tournament"].update(planned_games=2 * 10**9, games=0, decisions=0)
    assert "standings" in findings([header]).difference


def test_memory_does_not_grow_with_the_file(export, tmp_path):
    (tmp_path / "long").write_text(text(export) + (" " * 1000 + "\n") * 5000)
    tracemalloc.start()
    with (tmp_path / "long").open("rb") as file:
        assert verify(file, 0).difference is None
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


ODD = [None, True, -1, 0, 1, 2, 6, 10**9, 10**400, 1.5, float("nan"), float("inf"), [], {}, [[]]]
ODD += ["", "guard", "chancellor", "timeout", "2019", "\ud800\x1b[2J", "x" * 9999, ["a"] * 999]
ODD += [{"seat": 0, "forfeit": "crash"}, {"bot": "random"}, [str(n) for n in range(100, 130)]]


def mutate(rng, lines):
    container, key = lines, rng.choice([0, rng.randrange(len(lines))])
    while isinstance(inner := container[key], list | dict) and inner and rng.random() < 0.9:
        container, key = inner, rng.choice([*(inner if type(inner) is dict else range(len(inner)))])
    if rng.random() < 0.2 and len(container) > 1:
        del container[key]
    else:
        container[key] = copy.deepcopy(rng.choice(ODD))


def settled(lines):
    """What an export says of who won: no change to it may pass."""
    rows = lines[0]["tournament"]["standings"]
    return [row["bot"] for row in rows], [(game["seats"], game["ranks"]) for game in lines[1:]]


def test_a_mangled_export_gets_a_finding_or_a_refusal_and_quickly(exports):
    originals = [(text(lines), settled(lines)) for lines in exports.values()]
    for seed in range(int(os.environ.get("FUZZ_EXAMPLES", 200))):
        rng = random.Random(seed)
        original, results = rng.choice(originals)
        lines = [json.loads(line) for line in original.splitlines()]
        for _ in range(rng.choice([1, 1, 3])):
            mutate(rng, lines)
        for game in lines[1:]:
            if isinstance(game, dict) and "rounds" in game:
                game["checksum"] = checksum(game["rounds"])  # as a forger would
        data = bytearray(text(lines).encode())
        if damaged := rng.random() < 0.2:
            start = rng.randrange(len(data))
            data[start : start + rng.choice([0, 1, 99])] = rng.randbytes(rng.randrange(4))
        started = process_time()
        try:
            said = findings(bytes(data)).difference
        except BadInput as refusal:
            said = str(refusal)
        assert process_time() - started < 10, seed
        if said is None:
            assert damaged or settled(lines) == results, seed
        else:
            assert len(said) < 1000, seed
            assert said == printable(said), seed
