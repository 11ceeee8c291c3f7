"""Follow one stove through its burns, and describe it to the controllers."""

from inference.sensing import Checked
from stoveops.control.loop.guard import LIGHTING, LOST, SETTLING, interlock
from stoveops.control.loop.proposal import Standing
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import StoveState
from stoveops.process.advice import Burner
from stoveops.process.signals import Phase


def observe(
    setup: Setup, stove: StoveState, checked: Checked, now: float, steered_by: str | None
) -> Burner | None:
    """Bring the stove's state up to this reading. A stove that is on gas gives a Burner."""
    site, reading = setup.site, checked.reading
    stove.burner = stove.interlock = None
    if reading.phase is None:
        return None  # as if the reading were lost: the burn, if any, goes on
    seconds, stove.seen = now - stove.seen, now
    unbroken = seconds <= site.gap_seconds
    if stove.lit is not None and (reading.phase is not Phase.ON_GAS or not unbroken):
        _end_burn(stove)
    if reading.phase is not Phase.ON_GAS:
        return None
    if stove.lit is None:
        stove.lit, stove.seen_light_off = now, unbroken
    burner = stove.burner = Burner(
        reading,
        tuple(checked.suspect),
        now - stove.lit,
        stove.seen_light_off,
        checked.soft_gas_flow,
        checked.soft_air_flow,
        steered_by,
    )
    stove.gas.observe(site.limits, reading.gas_valve, now, seconds)
    stove.air.observe(site.limits, reading.air_valve, now, seconds)
    if len(stove.reported) < len(LOST):
        stove.reported = tuple(
            name
            for name in LOST
            if name in stove.reported
            or name in checked.suspect
            or getattr(reading, name) is not None
        )
    # A burn that is joined midway may have been lit a moment ago.
    if now == stove.lit or burner.burn_seconds < site.limits.light_off_seconds:
        stove.interlock = LIGHTING if stove.seen_light_off else SETTLING
        return burner
    burner.seconds = seconds
    if checked.usual_ratio:
        burner.usual_ratio = checked.usual_ratio
        stove.gauge.know_usual(checked.usual_ratio)
    profile = setup.profile.stoves.get(reading.stove) if setup.profile else None
    stove.gauge.read(burner, site.limits, profile, seconds)
    stove.cutback.trend.update(burner, 60 * site.battery.on_gas_minutes)
    stove.interlock = interlock(site.limits, reading)
    return burner


def _end_burn(stove: StoveState) -> None:
    """Also at a gap, in which anything may have happened."""
    stove.lit, stove.standing = None, Standing()
    stove.gas.command = stove.air.command = None
    stove.gauge.offset_seconds = 0.0
    stove.cutback.end_burn()
