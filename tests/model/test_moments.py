import time
from datetime import datetime

import pytest

from arena.model.moments import parse_moment, show_moment


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2027-01-15 23:59", "15 Jan 2027, 23:59 UTC-05:00"),
        ("2027-7-1 9:00", "1 Jul 2027, 09:00 UTC-04:00"),
        ("2027-01-15T23:59:30.5Z", "15 Jan 2027, 23:59:30 UTC"),
        ("2027-01-15 23:59 utc", "15 Jan 2027, 23:59 UTC"),
        ("2027-01-15 23:59 UTC+05:30", "15 Jan 2027, 23:59 UTC+05:30"),
        ("2027-01-15T23:59-0800", "15 Jan 2027, 23:59 UTC-08:00"),
        ("2027-07-15 23:59 Europe/Berlin", "15 Jul 2027, 23:59 UTC+02:00"),
    ],
)
def test_a_time_is_shown_in_the_zone_that_it_was_given_in(in_new_york, text, shown):
    assert show_moment(parse_moment(text)) == shown


@pytest.mark.parametrize(
    "text",
    ["friday", "2027-01-15", "01/02/2027 12:00", "2027-02-30 12:00", "2027-01-15 11:59 pm"],
)
def test_a_time_that_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match="write one like"):
        parse_moment(text)


@pytest.mark.parametrize("text", ["17:00", "17:00 Pacific/Kiritimati", "17:00 -11:00"])
def test_a_time_alone_is_today_where_it_is_meant(in_new_york, text):
    before = datetime.now().astimezone()
    when = parse_moment(text)
    days = {each.astimezone(when.tzinfo).date() for each in (before, datetime.now())}
    assert (when.hour, when.minute, when.date() in days) == (17, 0, True)


def test_an_unknown_zone_is_named_as_the_cause():
    with pytest.raises(ValueError, match="time zone"):
        parse_moment("2027-01-15 23:59 Europe/Atlantis")
