from datetime import date, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoveops.process.errors import InputError
from stoveops.process.periods import HOUR_MS
from stoveops.shifts.rota import Calendar, Slot, parse_slots
from tests.support.worked import utc

BERLIN = ZoneInfo("Europe/Berlin")
THREE = parse_slots("06:00 Early\n14:00 Late\n22:00 Night")


def hours(calendar, day):
    return [len(shift.period) / HOUR_MS for shift in calendar.shifts_of(day)]


def test_the_night_is_an_hour_shorter_or_longer_when_the_clocks_change():
    calendar = Calendar(BERLIN, [(date.min, THREE)])
    assert hours(calendar, date(2026, 3, 28)) == [8, 8, 7]
    assert hours(calendar, date(2026, 10, 24)) == [8, 8, 9]
    assert calendar.shift_at(utc(2026, 10, 25, 4, 59))[:3] == (date(2026, 10, 24), 3, "Night")
    assert calendar.shift_at(utc(2026, 10, 25, 5))[:3] == (date(2026, 10, 25), 1, "Early")


def test_a_new_rota_leaves_earlier_days_as_they_were_worked():
    two = parse_slots("08:00 Day\n20:00 Night")
    calendar = Calendar(BERLIN, [(date.min, THREE), (date(2026, 5, 3), two)])
    assert [hours(calendar, date(2026, 5, day)) for day in (1, 2, 3)] == [
        [8, 8, 8],
        [8, 8, 10],
        [12, 12],
    ]


@st.composite
def rotas(draw):
    starts = sorted(draw(st.sets(st.integers(0, 47), min_size=1, max_size=6)))
    first = draw(st.integers(0, len(starts) - 1))
    return [Slot(time(n // 2, n % 2 * 30), "A") for n in starts[first:] + starts[:first]]


@settings(max_examples=60)
@given(
    rotas(),
    rotas(),
    st.integers(0, 3),
    st.sampled_from(
        [
            ("Europe/Berlin", date(2026, 3, 27)),
            ("Europe/Berlin", date(2026, 10, 23)),
            ("America/Santiago", date(2026, 9, 4)),  # skips midnight
            ("Australia/Lord_Howe", date(2026, 4, 3)),  # by half an hour
        ]
    ),
)
def test_every_moment_is_in_exactly_one_shift(old, new, change, place):
    days = [place[1] + timedelta(days=n) for n in range(4)]
    calendar = Calendar(ZoneInfo(place[0]), [(date.min, old), (days[change], new)])
    for earlier, later in pairwise(shift for day in days for shift in calendar.shifts_of(day)):
        assert earlier.period.stop == later.period.start
        assert (calendar.before(later), calendar.after(earlier)) == (earlier, later)


@pytest.mark.parametrize(
    "text",
    [
        "08:00 Day\n20:00 Night",
        "\r\nDay: 8:00\r\n\r\nNight - 20:00:00\r\n",
        "Day\t8.00\nNight, 20.00",
        "8:00 am Day\n8:00PM Night",
        "０８：００　Day\n２０：００　Night",
        "Day 08:00-20:00\n20:00 – 08:00 Night",
    ],
)
def test_shift_times_are_read_as_people_type_them(text):
    assert parse_slots(text) == [Slot(time(8), "Day"), Slot(time(20), "Night")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (" ", "1 to 6 shifts"),
        ("\n".join(f"{n}:00 A" for n in range(7)), "1 to 6 shifts"),
        ("25:00 Late", "25:00 Late"),
        ("24:30 Late", "24:30 Late"),
        ("13:00 am Late", "13:00 am Late"),
        ("06:00", "and a name"),
        ("06:00 A\n06:00 B", "its own start"),
        ("06:00 A\n22:00 C\n14:00 B", "in the order of the day"),
        ("08:00-16:00 Day\n20:00 Night", "“Day” must end when the next shift starts"),
    ],
)
def test_a_wrong_rota_is_refused_with_its_cause(text, said):
    with pytest.raises(InputError, match=said):
        parse_slots(text)
