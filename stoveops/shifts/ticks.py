"""Read the advice log, with the valve and the dome beside it."""

from collections.abc import Iterator

import numpy as np
from django.db import connection

from stoveops.control.loop.orders import CONTROLLERS
from stoveops.control.models import AdviceRecord
from stoveops.plant.models import Stove
from stoveops.plant.readings import SIGNAL_BITS
from stoveops.process.site import Site
from stoveops.shifts.agreement import HORIZON_MS, Ticks, wish_of
from stoveops.shifts.models import ModeStretch

# What is read for a period reaches this far beyond it: the horizon, and the longest gap in a run.
MARGIN_MS = 2 * HORIZON_MS

_SELECT = f"""
    SELECT advice.time_ms, mode, controller, suspect, gas_valve, dome_temp, {", ".join(CONTROLLERS)}
    FROM control_advicerecord advice JOIN plant_reading reading USING (stove_id, time_ms)
    WHERE advice.stove_id = %(stove)s
    AND advice.time_ms BETWEEN %(first)s AND %(last)s
    AND reading.time_ms BETWEEN %(first)s AND %(last)s
    ORDER BY advice.time_ms
"""


def load_ticks(stove: Stove, site: Site, period: range) -> Ticks | None:
    first_ms, last_ms = period.start - MARGIN_MS, period.stop + MARGIN_MS
    with connection.cursor() as cursor:
        cursor.execute(_SELECT, {"stove": stove.pk, "first": first_ms, "last": last_ms})
        rows = cursor.fetchall()
    if not rows:
        return None
    times, modes, in_charge, suspects, *numbers = zip(*rows, strict=True)
    time_ms, suspect = np.array(times), np.array(suspects)
    valve, dome, *wanted = np.array(numbers, dtype=np.float64)
    valve[suspect & SIGNAL_BITS["gas_valve"] != 0] = np.nan
    dome[suspect & SIGNAL_BITS["dome_temp"] != 0] = np.nan
    steps_ms = np.diff(time_ms)
    gaps, sample_ms = steps_ms > site.gap_seconds * 1000, round(site.battery.sample_seconds * 1000)
    return Ticks(
        time_ms=time_ms,
        lasts_ms=np.r_[np.where(gaps, sample_ms, steps_ms), sample_ms],
        run=np.r_[0, np.cumsum(gaps)],
        mode=np.array(modes),
        controller=np.array(in_charge),
        valve=valve,
        dome=dome,
        wishes={name: wish_of(at - valve) for name, at in zip(CONTROLLERS, wanted, strict=True)},
    )


def first_advice_ms(stoves: list[Stove], period: range) -> int | None:
    advice = AdviceRecord.objects.filter(time_ms__gte=period.start, time_ms__lt=period.stop)
    times = advice.order_by("time_ms").values_list("time_ms", flat=True)
    return min((ms for stove in stoves for ms in times.filter(stove=stove)[:1]), default=None)


def stretches_in(stove: Stove, ticks: Ticks, period: range) -> Iterator[ModeStretch]:
    rows = ticks.within(period)
    columns = (ticks.run[rows], ticks.mode[rows], ticks.controller[rows])
    changes = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    for same in np.split(rows, np.flatnonzero(changes) + 1) if len(rows) else ():
        first, last = same[0], same[-1]
        yield ModeStretch(
            stove=stove,
            start_ms=int(ticks.time_ms[first]),
            end_ms=int(ticks.time_ms[last] + ticks.lasts_ms[last]),
            mode=str(ticks.mode[first]),
            controller=str(ticks.controller[first]),
        )
