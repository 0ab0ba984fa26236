"""What is started, and in which order results come back, with workers that are told when to end."""

from concurrent.futures import Future
from dataclasses import replace

import pytest

from arena.model import (
    Activity,
    Entrant,
    GameRecord,
    Settings,
    Unit,
    UnitResult,
    Withdrawal,
    reasons,
)
from arena.model.schedule import Shift
from arena.tournament import dispatch
from arena.tournament.dispatch import play_in_order

GAME = GameRecord(0, (0, 1), (1, 2), (7, 0), 40, b"", ())


class Scripted:
    """Each time that it is waited for, it finishes the unit that it was given last."""

    size = 2

    def __init__(self, monkeypatch, hopeless="", seconds=10, computed=None):
        self.started, self.running, self.most_running = [], [], 0
        self._hopeless, self.seconds, self._computed = hopeless, seconds, computed
        monkeypatch.setattr(dispatch, "wait", lambda *_, **__: self.finish(-1))

    def play(self, unit):
        self.started.append(names(unit))
        self.running.append((unit, Future()))
        self.most_running = max(self.most_running, len(self.running))
        return self.running[-1][1]

    def finish(self, which):
        self.running = [each for each in self.running if not each[1].cancelled()]
        unit, future = self.running.pop(which)
        gone = [Withdrawal(bot, reasons.OFFLINE) for bot in self._hopeless if bot in names(unit)]
        activity = Activity(20, self.seconds, computed=self._computed)
        future.set_result(UnitResult((GAME,), (activity,) * 2, tuple(gone)))


def units(tables):
    return [
        Unit("", Settings(), tuple(Entrant(bot, "") for bot in table), number, 0, range(1))
        for number, table in enumerate(tables.split())
    ]


def names(unit):
    return "".join(bot.name for bot in unit.entrants)


def test_results_come_in_the_schedules_order_whichever_ends_first(monkeypatch):
    workers, schedule = Scripted(monkeypatch), units("ab cd ef gh ac bd eg fh " * 30)
    assert [unit for unit, _ in play_in_order(schedule, workers)] == schedule


def test_slow_units_go_one_to_a_core_and_quick_ones_many(monkeypatch):
    for seconds, at_once in ((10, 2), (0.35, 60)):
        workers = Scripted(monkeypatch, seconds=seconds)
        list(play_in_order(units("ab " * 100), workers))
        assert workers.most_running == pytest.approx(at_once, rel=0.05)


def test_units_that_nobody_waits_for_are_broken_off(monkeypatch):
    workers = Scripted(monkeypatch, seconds=0.1)
    results = play_in_order(units("ab " * 100), workers)
    monkeypatch.setattr(dispatch, "wait", lambda *_, **__: workers.finish(0))
    next(results)
    results.close()
    assert workers.running and all(future.cancelled() for _, future in workers.running)


def test_a_bot_that_has_yet_to_finish_a_unit_gets_a_second_only_to_fill_a_worker(monkeypatch):
    workers = Scripted(monkeypatch)
    next(play_in_order(units("ab ac ad bc ef"), workers))
    assert workers.started[:2] == ["ab", "ef"]


@pytest.mark.parametrize(("seconds", "at_once"), [(10, 4), (0.1, 9)])
def test_new_bots_are_tried_together_once_others_have_proved_quick(monkeypatch, seconds, at_once):
    workers = Scripted(monkeypatch, seconds=seconds)
    list(play_in_order(units("ab cd ef gh ij kl mn op qr st"), workers))
    assert workers.most_running == at_once


def test_a_withdrawn_bots_later_units_have_no_result_even_if_they_were_played(monkeypatch):
    workers, withdrawn, played = Scripted(monkeypatch, hopeless="a"), set(), []
    for unit, result in play_in_order(units("ab ac ad bc ab ac ad bd"), workers, withdrawn):
        if result:
            played.append(names(unit))
            withdrawn.update(each.bot for each in result.withdrawals)
    assert played == ["ab", "bc", "bd"]
    assert sum("a" in table for table in workers.started) <= 2


def test_a_slow_spell_does_not_thin_out_a_quick_bots_batches(monkeypatch):
    workers = Scripted(monkeypatch, seconds=0.1)
    results = play_in_order(units("ab " * 400), workers)
    monkeypatch.setattr(dispatch, "wait", lambda *_, **__: workers.finish(0))
    next(results)
    workers.seconds = 10
    for _ in range(200):
        next(results)
    assert len(workers.running) > 50


def test_even_the_quickest_games_are_not_all_given_out_at_once(monkeypatch):
    workers = Scripted(monkeypatch, seconds=0)
    list(play_in_order([replace(unit, deals=range(500)) for unit in units("ab " * 99)], workers))
    assert 20 <= workers.most_running <= 40


@pytest.mark.parametrize(
    ("seconds", "computed", "at_once"), [(1.5, 0.05, 99), (1.5, 1.1, 6), (10, 0.05, 2)]
)
def test_a_bot_is_slow_if_it_computes_or_sleeps_but_not_if_the_machine_is_busy(
    monkeypatch, seconds, computed, at_once
):
    workers = Scripted(monkeypatch, seconds=seconds, computed=computed)
    list(play_in_order(units("ab " * 100), workers))
    assert workers.most_running == pytest.approx(at_once, abs=1)


@pytest.mark.parametrize(("patience", "first"), [(60, "ab cd ef gh"), (0, "ab cd ef gh gh")])
def test_bots_that_have_passed_wait_a_little_for_those_on_trial(monkeypatch, patience, first):
    monkeypatch.setattr(dispatch, "_TRIAL_SECONDS", patience)
    workers = Scripted(monkeypatch, seconds=0)
    results = play_in_order(units("ab cd ef gh gh"), workers)
    waits = []

    def finish_the_last_and_then_the_first(*_, **__):
        waits.append(" ".join(workers.started))
        workers.finish(-1 if len(waits) == 1 else 0)

    monkeypatch.setattr(dispatch, "wait", finish_the_last_and_then_the_first)
    next(results)
    assert waits[1] == first


def in_shifts(*shifts):
    return [
        replace(unit, shift=Shift(frozenset(tables) - {" "}, 0))
        for tables in shifts
        for unit in units(tables)
    ]


@pytest.mark.parametrize(("cores", "at_once"), [(2, 21), (4, 40)])
def test_a_shift_begins_only_as_two_cores_run_out_of_work(monkeypatch, cores, at_once):
    workers = Scripted(monkeypatch, seconds=0)
    workers.size = cores
    monkeypatch.setattr(dispatch, "wait", lambda *_, **__: workers.finish(0))
    tables = ["ab cd", *(f"{pair} " * 20 for pair in ("ab", "ac", "ad", "bd", "bc", "cd"))]
    assert len(list(play_in_order(in_shifts(*tables), workers))) == 122
    assert workers.most_running == at_once


def test_hung_bots_do_not_hold_up_the_next_shift(monkeypatch):
    monkeypatch.setattr(dispatch, "_TRIAL_SECONDS", 0)
    workers = Scripted(monkeypatch, seconds=0)
    next(play_in_order(in_shifts("wx yz ab wy", "ac bc"), workers))
    assert workers.started[:5] == ["wx", "yz", "ab", "ac", "bc"]


def test_a_later_shift_waits_only_a_little_for_its_new_bots(monkeypatch):
    workers, now, waits = Scripted(monkeypatch, seconds=0), [0], []
    monkeypatch.setattr(dispatch, "monotonic", lambda: now[0])

    def finish_none_of_the_new_for_a_while(*_, **__):
        waits.append(" ".join(workers.started))
        now[0] += 2
        if len(waits) not in (2, 3):
            workers.finish(0)

    monkeypatch.setattr(dispatch, "wait", finish_none_of_the_new_for_a_while)
    list(play_in_order(in_shifts("ab", "ax ay ab"), workers))
    assert waits[1:4] == ["ab ax ay", "ab ax ay", "ab ax ay ab"]
