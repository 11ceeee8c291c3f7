from stoveops.alarms import journal
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.life_cycle import Change
from stoveops.shifts.spells import set_aside


def test_a_shelving_counts_though_the_senders_clock_ran_ahead_of_it(battery):
    alarm = journal.locked(battery, Point(Kind.RICH, "S1"))
    journal.apply(alarm, Change.RAISED, time_ms=12_000)
    journal.apply(alarm, Change.SHELVED, time_ms=10_000)
    journal.apply(alarm, Change.UNSHELVED, time_ms=50_000)

    [spell] = set_aside(battery, range(20_000, 30_000))
    assert (spell.began.time_ms, spell.end_ms) == (10_000, None)
    assert set_aside(battery, range(60_000, 70_000)) == []
