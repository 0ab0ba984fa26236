"""When a bot is withdrawn, from made-up games."""

import pytest

from arena.model import (
    Cause,
    Entrant,
    Fault,
    FaultKind,
    GameRecord,
    Settings,
    Unit,
    UnitResult,
    WithdrawalKind,
    reasons,
)
from arena.referee.conduct import Conduct, Restarts

ERROR = Cause(reasons.quoted(FaultKind.ERROR, "failed"))
CRASH = Cause(reasons.EXITED(status=1), restarted=True)


def unit(rotation=0, remote=False):
    return Unit(
        "", Settings(), (Entrant("a", "", remote), Entrant("b", "")), 0, rotation, range(99)
    )


def lost_by_a(deal, cause):
    return GameRecord(deal, (1, 0), (1, 2), (0, 0), 0, b"", (Fault(1, 2, cause),))


def verdicts(deals, cause, **bot):
    conduct = Conduct(unit(**bot))
    return [
        (deal, w.bot, w.reason.kind)
        for deal in deals
        for w in conduct.judge(lost_by_a(deal, cause))
    ]


def test_forfeiting_the_first_ten_games_withdraws_a_bot():
    assert verdicts(range(10), ERROR) == [(9, "a", WithdrawalKind.EARLY_FORFEITS)]


def test_one_sound_game_among_the_first_ten_keeps_it_in():
    assert verdicts(range(1, 99), ERROR) == []


def test_ten_restarts_withdraw_a_bot_whenever_they_come():
    assert verdicts(range(20, 70, 5), CRASH) == [(65, "a", WithdrawalKind.RESTARTS)]


def test_a_remote_bot_is_never_withdrawn():
    assert verdicts(range(20), CRASH, remote=True) == []


@pytest.mark.parametrize(("rotation", "withdrawn"), [(0, ["a"]), (1, [])])
def test_restarts_add_up_over_the_units_of_one_table_and_rotation(rotation, withdrawn):
    restarts = Restarts([(0, 0, "a")] * 8)
    result = UnitResult((lost_by_a(50, CRASH), lost_by_a(51, ERROR)), ())
    assert restarts.judge(unit(), result) == []
    assert [each.bot for each in restarts.judge(unit(rotation), result)] == withdrawn
