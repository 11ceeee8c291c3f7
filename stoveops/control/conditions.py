"""Which alarm conditions the loop's findings show. One cause gives one alarm."""

from collections.abc import Iterator, Mapping
from typing import Any

from inference.sensing.rules import IDLE_PRESSURE
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.gates import Detail, Gate, Seen, Sight, past_limit
from stoveops.control.desk import Finding
from stoveops.control.names import controller_name
from stoveops.process.advice import Phrase, say
from stoveops.process.signals import SIGNALS, Phase
from stoveops.process.site import Site

Sights = Iterator[tuple[Point, Seen]]

MANY_SIGNALS = 3  # that fail together point to a rack or a tag list, not to as many instruments
OVERDUE_MINUTES = 20.0  # past the plan; operators stretch a blow by less
SHORTFALL_MINUTES = 5.0  # before the blow's end; a later loss is within the forecast's error

GAS_PRESSURE, AIR_PRESSURE, OVERDUE = map(
    Point, (Kind.GAS_PRESSURE, Kind.AIR_PRESSURE, Kind.OVERDUE)
)
# What a failing supply brings with it. Temperatures are never masked.
CONSEQUENCES = {Kind.RICH, Kind.FAILOVER, Kind.OVERDUE, Kind.SHORTFALL, Kind.INSTRUMENTS}
SUPPLY_SIGNALS = {"gas_pressure", "air_pressure", "gas_flow", "air_flow", "flue_o2"}
# Held back for longer, they could be hidden for good by a pressure alarm that never clears.
UPSET_MS = 30 * 60_000


def conditions(
    site: Site,
    time_ms: int,
    findings: Mapping[str, Finding],
    forecasts: Mapping[str, Any],
    gates: Mapping[Point, Gate],
) -> dict[Point, Seen]:
    """`gates` tells which alarms are up or about to be, and so explain others."""
    seen: dict[Point, Seen] = {}
    heard = {}
    for stove in site.battery.stoves:
        finding = findings.get(stove)
        if finding and time_ms - finding.time_ms <= site.gap_seconds * 1000:
            heard[stove] = finding
            seen.update(_of_stove(site, stove, finding, forecasts.get(stove)))
        elif finding:
            seen.update((point, Sight.UNKNOWN) for point in gates if point.stove == stove)
            seen[Point(Kind.INSTRUMENTS, stove)] = (say("No readings arrive from this stove."),)
    firing = [finding for finding in heard.values() if _is_firing(site, finding)]
    seen[GAS_PRESSURE] = _low_pressure(GAS_PRESSURE, site.limits.gas_pressure_min, firing)
    seen[AIR_PRESSURE] = _low_pressure(AIR_PRESSURE, IDLE_PRESSURE, firing)
    seen[OVERDUE] = _overdue(site, heard)
    return seen | dict.fromkeys(_explained(time_ms, seen, gates), Sight.NEAR)


def _explained(
    time_ms: int, seen: Mapping[Point, Seen], gates: Mapping[Point, Gate]
) -> list[Point]:
    """The conditions that hold, but only because another does or just did."""
    holding = [point for point, sight in seen.items() if isinstance(sight, tuple)]
    ages_ms = dict.fromkeys(holding, 0) | {p: time_ms - gate.began_ms for p, gate in gates.items()}
    upset = any(ages_ms.get(it, UPSET_MS) < UPSET_MS for it in (GAS_PRESSURE, AIR_PRESSURE))
    return [
        point
        for point in holding
        if (upset and (point.kind in CONSEQUENCES or point.signal in SUPPLY_SIGNALS))
        or (point.kind is Kind.SENSOR and Point(Kind.INSTRUMENTS, point.stove) in ages_ms)
    ]


def _is_firing(site: Site, finding: Finding) -> bool:
    lit_ms = finding.time_ms - finding.phase_since_ms
    return finding.phase is Phase.ON_GAS and lit_ms >= site.limits.light_off_seconds * 1000


def _of_stove(site: Site, stove: str, finding: Finding, forecast: Any) -> Sights:
    dome, waste_gas = Point(Kind.DOME, stove), Point(Kind.WASTE_GAS, stove)
    rich, shortfall = Point(Kind.RICH, stove), Point(Kind.SHORTFALL, stove)
    yield dome, _too_hot(finding, "dome_temp", site.limits.dome_max)
    if finding.phase in (Phase.ON_GAS, None):
        yield waste_gas, _too_hot(finding, "waste_gas_temp", site.limits.waste_gas_max)
        yield rich, _rich(finding)
    else:
        yield waste_gas, Sight.OUT_OF_PHASE
        yield rich, Sight.OUT_OF_PHASE
    yield Point(Kind.FAILOVER, stove), _failover(finding)
    yield shortfall, _shortfall(forecast)
    yield from _sensor_faults(stove, finding)


def _too_hot(finding: Finding, signal: str, limit: float) -> Seen:
    """A distrusted thermocouple may raise the alarm, in case it is right, but never clear it."""
    value = getattr(finding.reading, signal)
    if value is None or (value < limit and signal in finding.outcome.suspect):
        return Sight.UNKNOWN
    said = say("{value:.0f} °C against a limit of {limit:.0f} °C.", value=value, limit=limit)
    return past_limit(value - limit, (said,))


def _low_pressure(point: Point, limit: float, firing: list[Finding]) -> Seen:
    """After a trip nothing fires, and the alarm stands until a burner has pressure again."""
    signal = point.kind.value
    trusted = [
        (value, finding.reading.stove)
        for finding in firing
        if (value := getattr(finding.reading, signal)) is not None
        and signal not in finding.outcome.suspect
    ]
    if not trusted:
        return Sight.UNKNOWN
    value, stove = min(trusted)
    said = say(
        "{value:.1f} kPa at {stove}, against a minimum of {limit:.1f} kPa.",
        value=value,
        stove=stove,
        limit=limit,
    )
    return past_limit(limit - value, (said,))


def _rich(finding: Finding) -> Seen:
    ratio, bounds = finding.outcome.ratio, finding.outcome.ratio_bounds
    if ratio is None or bounds is None:
        return Sight.NEAR
    said = say(
        "Air/gas is {ratio:.2f}, against a rich bound of {bound:.2f}.", ratio=ratio, bound=bounds[0]
    )
    return past_limit(100 * (1 - ratio / bounds[0]), (said,))


def _sensor_faults(stove: str, finding: Finding) -> Sights:
    suspect = finding.outcome.suspect
    for signal, why in suspect.items():
        yield Point(Kind.SENSOR, stove, signal), (why, *who_steers(finding))
    if len(suspect) >= MANY_SIGNALS:
        labels = (Phrase(SIGNALS[signal].label) for signal in suspect)
        said = (say("{signal} is distrusted.", signal=label) for label in labels)
        yield Point(Kind.INSTRUMENTS, stove), (*said, *who_steers(finding))


def _failover(finding: Finding) -> Seen:
    """One that a failed instrument has caused is told in that instrument's alarm."""
    outcome = finding.outcome
    if not outcome.failed_over:
        return Sight.GONE
    unable = tuple(advice.reason for advice in outcome.advice.values() if not advice.able)
    # With all able and one in charge, the main controller is only waiting to take over again.
    if outcome.suspect or not outcome.advice or (outcome.controller and not unable):
        return Sight.NEAR
    return (*who_steers(finding), *unable[:1])


def who_steers(finding: Finding) -> Detail:
    """Nothing while the main controller does. The screens say it in the same words."""
    outcome = finding.outcome
    if not (outcome.failed_over and outcome.advice):
        return ()
    if outcome.controller is None:
        return (say("No controller can take over, so the valves are held."),)
    controller = controller_name(outcome.controller)
    return (say("Failover: {controller} has taken over.", controller=controller),)


def _overdue(site: Site, findings: Mapping[str, Finding]) -> Seen:
    """One late changeover keeps every stove waiting, so the alarm is the battery's."""
    spec = site.battery
    idle = (len(spec.stoves) - 1) * spec.on_blast_minutes - spec.on_gas_minutes
    planned = {
        Phase.ON_GAS: spec.on_gas_minutes,
        Phase.ON_BLAST: spec.on_blast_minutes,
        Phase.CHANGEOVER: max(idle, 0),
    }
    late = tuple(
        say("{stove} is {minutes:.0f} min past its planned time.", stove=stove, minutes=minutes)
        for stove, it in findings.items()
        if it.phase in planned
        and (minutes := (it.time_ms - it.phase_since_ms) / 60_000 - planned[it.phase])
        >= OVERDUE_MINUTES
    )
    return late or Sight.GONE


def _shortfall(forecast: Any) -> Seen:
    if not forecast or forecast["minutes_to_loss"] is None:
        return Sight.GONE
    blow_minutes = (len(forecast["blast_temp"]) - 1) * forecast["step_seconds"] / 60
    early = blow_minutes - forecast["minutes_to_loss"]
    said = say("It loses the set point about {early:.0f} min before its blow ends.", early=early)
    return past_limit(early - SHORTFALL_MINUTES, (said,))
