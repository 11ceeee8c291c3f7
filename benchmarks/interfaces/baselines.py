"""The two pages that rest on summaries, beside the least that raw rows would cost."""

from collections.abc import Iterator

from django.test import Client

from benchmarks.interfaces.clock import COPIED
from benchmarks.interfaces.questions import MONTH_TREND
from benchmarks.interfaces.table import Timing
from benchmarks.interfaces.timing import Interface, time_of
from stoveops.plant.models import Battery
from stoveops.plant.prepared import fetch
from stoveops.process.periods import DAY_MS, HOUR_MS
from stoveops.shifts.agreement import compare
from stoveops.shifts.ticks import load_ticks

MONTH = range(COPIED.stop - 30 * DAY_MS, COPIED.stop)
SIGNALS = ("dome_temp", "waste_gas_temp", "blast_temp")  # what the page opens with
# The best that raw rows allow: the database boils them down, and only buckets leave it.
FROM_RAW_ROWS = f"""
    SELECT stove_id, time_ms / {HOUR_MS},
        {", ".join(f"MAX({name}), MIN({name}), AVG({name})" for name in SIGNALS)}
    FROM plant_reading WHERE stove_id IN (%s, %s, %s) AND time_ms >= %s AND time_ms < %s
    GROUP BY 1, 2 ORDER BY 1, 2
"""


def baselines(battery: Battery, client: Client, raw_days: int, rounds: int) -> Iterator[Timing]:
    stoves, trend = battery.stoves_by_name.values(), f"/trends/{battery.slug}/data/?{MONTH_TREND}"

    def beside(raw: Interface, address: str) -> Iterator[Timing]:
        page = Interface(raw.part, address, lambda: f"status {client.get(address).status_code}")
        theirs, ours = time_of(raw, 0), time_of(page, rounds)
        wall, cpu = theirs.wall_ms / ours.wall_ms, theirs.cpu_ms / ours.cpu_ms
        yield theirs
        yield ours._replace(remark=f"{wall:.1f}x faster by the wall clock, {cpu:.1f}x by CPU time")

    def compare_raw() -> str:
        day = range(battery.latest_ms - DAY_MS, battery.latest_ms)
        for stove in stoves:
            compare(load_ticks(stove, battery.site, day), "expert", "rl", day)
        return ""

    def trend_raw() -> str:
        rows = fetch(FROM_RAW_ROWS, *(stove.pk for stove in stoves), MONTH.start, MONTH.stop)
        highs = zip((high for line in domes for high in line["high"]), rows, strict=True)
        assert all(abs(high - row[2]) < 0.06 for high, row in highs), "the two ways disagree"
        return "the same maxima"

    one_pair = Interface("baselines", "one pair of controllers, 24 hours, raw rows", compare_raw)
    yield from beside(one_pair, "/comparison/")
    if raw_days >= len(MONTH) // DAY_MS:
        domes = client.get(trend, HTTP_ACCEPT_ENCODING="").json()["chart"]["panes"][0]["lines"]
        yield from beside(Interface("baselines", "30 days' trend, raw rows", trend_raw), trend)
