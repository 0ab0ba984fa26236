"""Which process takes a seat, and which makes room."""

from dataclasses import replace

from arena.launch import seating
from arena.launch.seating import Career, Life, Place
from arena.model import Activity, Entrant, Settings, Unit
from arena.model.schedule import Shift

TABLE = (Entrant("a", "1"), Entrant("b", "2"))


def place(rotation=0, deals=range(10), name="a", **more):
    return Place("kind", name, Unit("seed", Settings(games=40), TABLE, 0, rotation, deals, **more))


def after(taken, now=0):
    return seating.risen(seating.seated(Career(taken), taken), taken, now)


def test_no_process_sees_a_deal_twice_from_any_seat():
    pool = {"old": after(place())}
    assert seating.choose(pool, place(rotation=1), True, ()) is None
    assert seating.choose(pool, place(name="b"), True, ()) is None
    assert seating.choose(pool, place(deals=range(10, 20)), True, ()) == "old"


def test_only_a_teachers_reference_may_meet_its_decks_again():
    pool = {"old": after(place(references=("b",)))}
    assert seating.choose(pool, place(name="b", references=("b",)), True, ()) == "old"
    assert seating.choose(pool, place(name="a", references=("b",)), True, ()) is None


def test_while_a_core_is_free_only_a_quick_process_takes_a_second_table():
    busy, later = seating.seated(Career(place()), place()), place(deals=range(10, 20))
    quick = seating.played(busy, Activity(moves=100, seconds=0.001), False, concurrency=512)
    assert seating.choose({"slow": busy, "quick": quick}, later, False, ()) == "quick"
    assert seating.choose({"slow": busy}, later, False, ()) is None
    assert seating.choose({"slow": busy}, later, True, ()) == "slow"


def test_spent_processes_make_room_first_then_the_longest_idle_and_never_a_busy_one():
    pool = {
        "recent": after(place(), 2),
        "older": after(place(), 1),
        "spent": replace(after(place(), 3), life=Life.SPENT),
        "busy": seating.seated(Career(place()), place()),
    }
    weights = dict.fromkeys([*pool, "new"], 10)
    assert seating.evictions(pool, weights, ["new"], 30, 9) == ["spent", "older"]
    assert seating.evictions(pool, weights, ["new"], 99, 4) == ["spent"]
    assert seating.evictions(pool, weights, ["new"], 19, 9) is None


def test_a_process_is_spent_when_its_shift_is_over_or_another_plays_its_last_deals_again():
    def life(earlier, newcomer):
        return seating.outdated(after(earlier), newcomer).life

    shift, last = Shift(frozenset("ab"), 0), range(10, 20)
    assert life(place(name="c"), place(deals=last, shift=shift)) is Life.SPENT
    assert life(place(name="b"), place(deals=last, shift=shift)) is Life.WANTED
    assert life(place(), place(rotation=1, shift=shift)) is Life.SPENT
    assert life(place(), place(rotation=1)) is Life.WANTED
    assert life(place(deals=last), place(rotation=1, deals=last)) is Life.SPENT


def test_a_process_that_is_long_idle_is_ended():
    assert seating.unneeded({"idle": after(place(), 0), "recent": after(place(), 50)}, 70) == [
        "idle"
    ]


def test_a_small_pool_keeps_a_spent_process_unless_it_played_in_a_shift():
    places = {"in a shift": place(shift=Shift(frozenset("ab"), 0)), "other": place()}
    pool = {name: replace(after(each), life=Life.SPENT) for name, each in places.items()}
    assert seating.unneeded(pool, 0) == ["in a shift"]
