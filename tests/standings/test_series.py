"""A series has one result, wherever it is read."""

import contextlib
import json
from dataclasses import replace

import pytest

from arena.builtins.bots import built_in
from arena.errors import BadInput
from arena.intake.find import Field
from arena.model import Withdrawal, WithdrawalKind, reasons
from arena.standings.scoring import rescore
from arena.store import corrections, schema, tournaments
from arena.store.database import open_database
from arena.tournament import run
from arena.tournament.extend import ExtendOptions, extension_of
from tests import made_up
from tests.made_up import MadeUpWorkers, bot
from tests.server.support import issue, put_in_play


@pytest.fixture
def db(arena):
    with contextlib.closing(open_database(str(arena.folder / "arena.db"), writing=True)) as made:
        yield made


def prepare(db, *late, **options):
    with db.read() as session:
        return extension_of(session, 1, Field({b.name: b for b in late}), ExtendOptions(**options))


def create(db, more, workers=None):
    how = {"newcomers": more.newcomers, "extends": more.last, "contenders": more.contenders}
    return run.create(
        db, more.field, more.settings, workers or MadeUpWorkers(), seed=f"after {more.last}", **how
    )


def extend(db, *late, workers=None, **options):
    workers = workers or MadeUpWorkers()
    run.play(db, create(db, prepare(db, *late, **options), workers), workers)


class Upset(MadeUpWorkers):
    """Every bot is as bad as it used to be good, but for the `fillers`, which always lose."""

    def __init__(self, fillers=""):
        super().__init__()
        self._fillers = fillers

    def admit(self, snapshot, limits):
        done = super().admit(snapshot, limits)
        self._skills[snapshot.digest] *= 9 if snapshot.name in self._fillers else -1
        return done


def field(names):
    return [bot(name, -4.0 * place) for place, name in enumerate(names)]


def series(arena):
    return arena.json("tournament", "show", 1)["series"]


def order(arena):
    return "".join(row["bot"] for row in series(arena)["standings"])


def test_a_play_off_reorders_only_its_places_and_changes_no_rating(arena, db):
    before = made_up.play(db, *field("abcde"), games=30, players=3).standings
    assert prepare(db, top=2).field.bots.keys() == {"a", "b", "c"}
    for _ in "12":
        extend(db, top=2, workers=Upset("c"))
    now = series(arena)
    assert [(each["tournaments"], each["first_rank"]) for each in now["play_offs"]] == [([2, 3], 1)]
    assert order(arena) == "ba" + "".join(row.bot for row in before[2:])
    assert {r["bot"]: r["rating"] for r in now["standings"]} == {r.bot: r.rating for r in before}
    for rank, row in enumerate(now["standings"], 1):
        assert row["rank_range"][0] <= row["rank"] == rank <= row["rank_range"][1]


def test_no_contender_passes_a_late_entry_that_comes_between_them(arena, db):
    made_up.play(db, *field("abcd"), games=30)
    extend(db, top=3, workers=Upset())
    assert order(arena) == "cbad"
    shown = arena("tournament", "show", 1).stdout
    assert "In the play-off, c wins" in shown and "Games won there: c " in shown
    extend(db, bot("x", -2.0))
    assert order(arena) == "axcbd"
    assert arena.json("tournament", "show", 3)["games"] == 4 * 30
    arena("tournament", "exclude", 2)
    assert order(arena) == "axbcd"


def test_a_play_off_that_ends_level_changes_no_rank(arena, db):
    class FirstSeatWins(MadeUpWorkers):
        def play(self, unit):
            for place, each in enumerate(unit.entrants):
                self._skills[each.digest] = 99 * (place == unit.rotation)
            return super().play(unit)

    made_up.play(db, *field("ba"), games=30)
    for games in (2, 4, 6):
        extend(db, top=2, games=games, workers=FirstSeatWins())
        assert order(arena) == "ba"
    assert "b wins on its earlier games" in arena("tournament", "show", 1).stdout


def test_a_contender_gains_nothing_by_being_withdrawn(arena, db):
    made_up.play(db, *field("abc"), games=30)
    more = prepare(db, top=2)
    broken = Withdrawal("a", reasons.quoted(WithdrawalKind.OTHER, "broke"))
    more = replace(more, field=Field({"b": more.field.bots["b"]}, (broken,)))
    run.play(db, create(db, more), MadeUpWorkers())
    assert order(arena) == "bac"
    assert "b wins, after a withdrawal" in arena("tournament", "show", 2).stdout


def test_a_disqualification_holds_for_every_part_whenever_it_is_made(arena, db):
    made_up.play(db, *field("abc"), games=10)
    extend(db, bot("x", -20.0))
    prepared = prepare(db)
    arena("tournament", "disqualify", 1, "a", "--reason", "copied")
    run.play(db, create(db, prepared), MadeUpWorkers())
    for number in (1, 2, 3):
        assert arena.json("tournament", "show", number)["disqualified"][0]["bot"] == "a"
    assert (order(arena), len(series(arena)["corrections"])) == ("bcx", 1)
    with pytest.raises(BadInput, match="a is disqualified"):
        prepare(db, bot("a", version=2))
    arena("tournament", "disqualify", 3, "a", "--undo")
    assert order(arena) == "abcx"
    with db.write() as session:  # as an earlier release stored it
        corrections.make(session, 1, "a", "copied")
        rescore(session, tournaments.load(session, 1))
    assert order(arena) == "bcx"


def test_of_two_extensions_prepared_together_only_one_is_created(arena, db):
    made_up.play(db, *field("ab"), games=2)
    one, other = prepare(db, bot("x")), prepare(db, bot("x", version=2))
    run.play(db, create(db, one), MadeUpWorkers())
    with pytest.raises(BadInput, match="now ends with tournament 2"):
        create(db, other)
    arena("tournament", "exclude", 2)
    extend(db, bot("x", version=2))
    assert "another version of x" in arena("tournament", "exclude", 2, "--undo", code=2).stderr


def test_a_series_names_no_winner_while_a_part_is_unfinished(arena, db):
    made_up.play(db, *field("ab"), games=30)
    create(db, prepare(db))
    said = arena("tournament", "show", 1).stdout
    assert "a leads" in said and " wins" not in said and "2 counts once it has finished" in said


def test_an_open_top_gets_the_command_for_its_play_off(arena, db):
    made_up.play(db, bot("a"), bot("b"), bot("c", -9.0), games=40)
    assert arena("tournament", "show", 1).stdout.endswith("arena tournament extend 1 --top 2\n")


def test_a_play_off_that_cannot_be_is_refused(arena, db):
    made_up.play(db, *field("ab"), games=2)
    for words, cause in [("--top 1", "--top"), ("--top 3", "only 2"), ("greedy --top 2", "late")]:
        assert cause in arena("tournament", "extend", 1, *words.split(), code=2).stderr


def test_a_row_names_its_owner_in_every_format_unless_the_series_is_anonymous(arena, db):
    issue(db, "The Dukes")
    put_in_play(db, "The Dukes", mine := bot("mine", 9.0))
    made_up.play(db, mine, built_in("greedy"), bot("guest", -9.0), games=10)
    for words in (["ratings"], ["tournament", "show", 1]):
        rows = [(row["owner"], row["built_in"]) for row in arena.json(*words)["standings"]]
        assert rows == [("The Dukes", False), (None, True), (None, False)]
        for style in ("table", "csv", "markdown"):
            assert "The Dukes" in arena(*words, "--format", style).stdout
        assert "(built-in)" in arena(*words).stdout
    with db.write() as session:
        session.get_one(schema.TournamentRow, 1).anonymous = True
    extend(db)
    assert "Dukes" not in json.dumps(arena.json("tournament", "show", 2))
