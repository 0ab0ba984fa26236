from datetime import datetime

from arena.store import competition, owners
from tests.direct import direct_workers  # noqa: F401
from tests.grading.grader import Grader


def test_a_students_wins_are_counted_at_each_table(db, workers):
    grade = Grader(db, workers)
    found = grade(["counting"], ["random=0", "greedy=0"], games=6)["counting"]
    for reference, result in found.against.items():
        played = [game for game in grade.games if reference in game.seats]
        wins = sum(game.ranks[game.seats.index("counting")] == 1 for game in played)
        assert (result.games, round(6 * result.win_rate)) == (6, wins)


def test_a_closing_time_and_an_extension_keep_their_zones(db):
    times = ["2999-01-15T23:59:00+05:30", "2999-01-18T09:00:00-08:00"]
    with db.write() as session:
        ada = owners.holder(session, owners.issue(session, "Ada"))
        competition.set_closed(session, True, datetime.fromisoformat(times[0]))
        competition.extend(session, ada, datetime.fromisoformat(times[1]))
    with db.read() as session:
        whose = [None, owners.find(session, "Ada")]
        assert [competition.closing_time(session, each).isoformat() for each in whose] == times
