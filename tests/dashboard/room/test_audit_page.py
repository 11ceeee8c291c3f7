import pytest

from stoveops.audit.log import record
from stoveops.audit.models import AuditEntry


def summaries(room, query=""):
    return [line.entry.summary for line in room.client.get(f"/audit/?{query}").context["lines"]]


@pytest.fixture
def entries(room):
    late = room.now.replace(hour=23, minute=30)  # the next day, in the plant's zone
    AuditEntry.objects.create(time=late, user="li", action="mode", battery="test", summary="late")
    record("wu", "approve", "first", battery="test", stove="S1", inputs={"dome_temp": 1290})
    record("li", "reject", "second", battery="test", stove="S2")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("stove=s1", ["first"]),
        ("words=LI", ["second", "late"]),
        ("words=li+reject&battery=test", ["second"]),
        ("day=2026-03-15", ["late"]),
        ("day=2026-03-16&until=2026-03-17", []),
        ("until=2026-03-15&words=late", ["late"]),
    ],
)
def test_filters(room, entries, query, found):
    assert summaries(room, query) == found


def test_times_are_the_plants_and_the_grounds_are_shown(room, entries):
    assert "2026-03-15 00:30:00 CET" in room.html("/audit/")
    assert "&quot;dome_temp&quot;: 1290" in room.html("/audit/")


@pytest.mark.parametrize("query", ["day=9999-12-31", "day=soon", "battery=none", "words=%00"])
def test_a_bad_filter_is_named(room, query):
    assert "errorlist" in room.html(f"/audit/?{query}")


def test_new_entries_do_not_shift_the_next_page(room):
    for number in range(60):
        record("li", "note", str(number))
    older = room.client.get("/audit/?words=note").context["older"]
    record("li", "note", "newer")
    assert summaries(room, f"words=note&before={older}") == [str(n) for n in range(9, -1, -1)]
