"""The figures of a shift or a day, from records that outlive the raw readings."""

from collections import Counter
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from django.db.models import QuerySet

from casebase.blast.schedule import Kind as ForecastKind
from casebase.models import Forecast
from stoveops.control.loop.orders import Mode
from stoveops.control.models import Decision, Recommendation
from stoveops.plant.models import Battery, Cycle, Stove
from stoveops.plant.rollups import load_buckets
from stoveops.plant.set_points import SetPoints
from stoveops.process.buckets import Floats
from stoveops.process.periods import MINUTE_MS, overlap
from stoveops.shifts import spells
from stoveops.shifts.agreement import share
from stoveops.shifts.breaches import Breach, find_breaches
from stoveops.shifts.figures import Figures
from stoveops.shifts.frozen import REACH_MS, Fault, find_frozen
from stoveops.shifts.limits import limits_at
from stoveops.shifts.minutes import Minutes
from stoveops.shifts.modes import ModeLog

# Of the time with readings. With less, gas per unit of heat says more of faults than of firing.
LEAST_METERED = 0.5


class Report:
    """Loads a period once, and then gives the figures of any part of it."""

    def __init__(self, battery: Battery, period: range) -> None:
        self.battery = battery
        self.period = overlap(period, range(battery.now_ms + 1))
        self.bad_instruments = spells.bad_instruments(battery, self.period)
        site = battery.site
        spare_ms = REACH_MS + round(site.limits.light_off_seconds / 60) * MINUTE_MS
        reach = (period.start - spare_ms, period.stop + spare_ms)
        others = battery.stoves.exclude(name__in=site.battery.stoves)
        loaded = {
            it: load_buckets(it, *reach) for it in (*battery.stoves_by_name.values(), *others)
        }
        # A stove that has left the site file still belongs in the reports of its time.
        self.stoves = [it for it in loaded if it.name in site.battery.stoves or len(loaded[it])]
        alarmed = [
            Fault(it.began.alarm.stove, it.began.alarm.signal, it.period(period.stop))
            for it in self.bad_instruments
        ]
        buckets = {stove.name: loaded[stove] for stove in self.stoves}
        stills = find_frozen(buckets, SetPoints(self.battery).site_at)
        frozen = [it for it in stills if overlap(it.period, self.period)]
        self.frozen = [it for it in frozen if not any(_covers(other, it) for other in alarmed)]
        self.minutes = Minutes(buckets, self.period, [*alarmed, *frozen], site)
        self.modes = ModeLog.load(battery, self.stoves, self.period)
        self._limits = limits_at(battery, self.minutes.start_ms)

    def breaches(self, period: range) -> list[Breach]:
        return find_breaches(self.minutes, self._limits, period)

    def figures(self, period: range, stove: Stove | None = None) -> Figures:
        period, stoves = overlap(period, self.period), [stove] if stove else self.stoves
        lines = [self.stoves.index(it) for it in stoves]
        breaches = [it for it in self.breaches(period) if not stove or it.stove == stove.name]
        errors = _own(self._forecast_errors, stoves, period)
        alarms = [name for time_ms, name in self._announcements if time_ms in period]
        measured = self._measured(period, lines)
        return Figures(
            **measured,
            **self._gas_per_heat(period if stove is None else range(0)),
            **self._whole_cycles(period, stoves),
            **self._control(period, stoves, 3600 * measured["hours_on_gas"]),
            breaches=len(breaches),
            breach_minutes=sum(breach.minutes for breach in breaches),
            alarms=alarms.count(stove.name) if stove else len(alarms),
            forecast_error=fmean(errors) if errors else None,
            forecasts=len(errors),
        )

    def _measured(self, period: range, lines: list[int]) -> dict[str, Any]:
        minutes, at = self.minutes, (lines, self.minutes.columns(period))
        gas_seconds, heat_seconds = minutes.gas_seconds[at].sum(), minutes.heat_seconds[at].sum()
        on_gas, on_blast = minutes.on_gas_seconds[at].sum(), minutes.on_blast_seconds[at].sum()
        blast_seconds, possible = minutes.blast_seconds[at], len(lines) * len(period) / 1000
        known_domes = minutes.dome_known[at]
        degree_seconds = np.nansum(minutes.blast_mean[at] * blast_seconds)
        return {
            "coverage": share(min(minutes.seconds[at].sum(), possible), possible),
            "gas": float(minutes.gas[at].sum()) if gas_seconds else None,
            "gas_coverage": share(gas_seconds, on_gas),
            "heat": float(minutes.heat[at].sum()) if heat_seconds else None,
            "heat_coverage": share(heat_seconds, on_blast),
            "blast_mean": share(degree_seconds, blast_seconds.sum()),
            "blast_lowest": _extreme(np.fmin, minutes.blast_low[at]),
            "blast_coverage": share(blast_seconds.sum(), on_blast),
            "dome_highest": _extreme(np.fmax, minutes.dome_high[at]),
            "waste_gas_highest": _extreme(np.fmax, minutes.waste_gas_high[at]),
            "dome_coverage": share(known_domes.sum(), known_domes.size),
            "waste_gas_coverage": share(minutes.waste_gas_seconds[at].sum(), on_gas),
            "hours_on_gas": float(on_gas) / 3600,
        }

    def _gas_per_heat(self, period: range) -> dict[str, Any]:
        """Over the minutes with both known, so that a failed meter never looks like a saving."""
        minutes, at = self.minutes, self.minutes.columns(period)
        known = minutes.metered[at]
        metered = share(known.sum(), len(known))
        gas, heat = (table[:, at][:, known].sum() for table in (minutes.gas, minutes.heat))
        enough = known.sum() >= LEAST_METERED * minutes.seconds[:, at].any(axis=0).sum()
        return {"gas_per_heat": share(gas, heat) if enough else None, "metered": metered}

    def _whole_cycles(self, period: range, stoves: list[Stove]) -> dict[str, Any]:
        cycles = _own(self._cycles, stoves, period)
        gas, heat = np.reshape(cycles, (-1, 2)).sum(axis=0)
        return {"cycles": len(cycles), "cycle_gas_per_heat": share(gas, heat)}

    def _control(self, period: range, stoves: list[Stove], on_gas: float) -> dict[str, Any]:
        seconds = self.modes.seconds(stoves, period)
        in_auto, known = seconds.get(Mode.AUTO, 0.0), seconds and not self.modes.incomplete
        asked = _own(self._recommendations, stoves, period)
        answers = Counter(_own(self._decisions, stoves, period))
        return {
            "hours_in_auto": in_auto / 3600 if known else None,
            "auto_share": share(in_auto, max(on_gas, sum(seconds.values()))) if known else None,
            "recommendations": len(asked),
            "approvals": answers[Decision.Kind.APPROVE],
            "overrides": answers[Decision.Kind.OVERRIDE],
            "rejections": answers[Decision.Kind.REJECT],
            "unanswered": asked.count(Recommendation.Status.EXPIRED),
        }

    @cached_property
    def _cycles(self) -> list[tuple[int, int, tuple[float, float]]]:
        sound = Cycle.objects.filter(outdated=False, gas_per_heat__isnull=False)
        return self._rows(sound, "blast_end_ms", "gas", "heat")

    @cached_property
    def _recommendations(self) -> list[tuple[int, int, str]]:
        return self._rows(Recommendation.objects.all(), "time_ms", "status")

    @cached_property
    def _decisions(self) -> list[tuple[int, int, str]]:
        return self._rows(Decision.objects.all(), "time_ms", "kind")

    @cached_property
    def _forecast_errors(self) -> list[tuple[int, int, float]]:
        scored = Forecast.objects.filter(kind=ForecastKind.START, error__isnull=False)
        return self._rows(scored, "start_ms", "error")

    @cached_property
    def _announcements(self) -> list[tuple[int, str]]:
        events = spells.events_in(self.battery.alarms.all(), self.period).filter(announced=True)
        return list(events.values_list("time_ms", "alarm__stove"))

    def _rows(self, rows: QuerySet[Any], time: str, *values: str) -> list[tuple[int, int, Any]]:
        """The stove, the time, and the value or values."""
        during = {f"{time}__gte": self.period.start, f"{time}__lt": self.period.stop}
        rows = rows.filter(stove__in=self.stoves, **during).order_by()
        found = rows.values_list("stove", time, *values)
        return [(row[0], row[1], row[2:] if values[1:] else row[2]) for row in found]


def _covers(alarmed: Fault, frozen: Fault) -> bool:
    same = alarmed.stove == frozen.stove and alarmed.signal in ("", frozen.signal)
    return same and bool(overlap(alarmed.period, frozen.period))


def _own(rows: list[tuple[int, int, Any]], stoves: list[Stove], period: range) -> list[Any]:
    keys = {stove.pk for stove in stoves}
    return [value for stove, time_ms, value in rows if stove in keys and time_ms in period]


def _extreme(pick: np.ufunc, values: Floats) -> float | None:
    found = pick.reduce(values, axis=None, initial=np.nan)
    return None if np.isnan(found) else float(found)
