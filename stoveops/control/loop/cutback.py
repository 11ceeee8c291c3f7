"""Cut firing back, gas first, as the dome or the waste gas nears its limit."""

from math import inf

from msgspec import Struct, field

from stoveops.control.loop.waste_gas import WasteGasTrend
from stoveops.process.advice import Burner, Phrase, Valves, say
from stoveops.process.signals import Reading
from stoveops.process.site import Limits

DOME_BAND = 30.0  # °C below the limit at which cutting starts, if the target leaves room
WASTE_GAS_BAND = 10.0  # narrow, since a well-paced burn ends near this limit
# A cut is a share of the gas flow, in logs. "At the limit" is one whole band past the start.
CUT_AT_LIMIT = 0.10
CUT_PER_SECOND_AT_LIMIT = 0.002
MOST_NEARNESS = 2.0
RISE_CAUTION = 1.4  # once cutting: a slope that is measured under a cut flatters what is to come
FORESEEN_WEIGHT = 0.6  # of a nearness that is only foreseen: there is time to cut gently
# A cut, however slight, stays on until well below where it began, so that noise cannot toggle it.
LEAST_CUT, RELEASE_NEARNESS = 1e-4, -0.2
MOST_AHEAD = 4.0  # % of travel by which the cut may lead a valve that does not follow
GAS_LEAD = 0.02  # gas is cut by this much before air follows, so the flame errs lean
DEEP_LEAD = 0.12  # and by this share of the cut: far from its usual opening a soft meter errs
LEAN_ROOM = 0.02  # left inside the lean bound, so that gas can always take the next step
SHED_SECONDS = 120.0  # over a limit: two dome lags, by when a cut that works has shown
CLEARLY_UNDER = 0.9  # nearness: further below the limit than noise takes a reading
POSITION_DOUBT = 0.5  # % of travel: backlash and noise
AIR_RESOLUTION = 0.3  # % of travel


def nearness(limits: Limits, reading: Reading) -> tuple[float, float]:
    """Of the dome and the waste gas: 0 where cutting starts, and 1 at the limit."""
    dome, waste_gas = reading.dome_temp, reading.waste_gas_temp
    band = min(DOME_BAND, (limits.dome_max - limits.dome_target) / 2)
    return (
        -inf if dome is None else 1 + (dome - limits.dome_max) / band,
        -inf if waste_gas is None else 1 + (waste_gas - limits.waste_gas_max) / WASTE_GAS_BAND,
    )


def too_hot(limits: Limits, reading: Reading) -> Phrase | None:
    dome, waste_gas = nearness(limits, reading)
    return _near_limit(limits, reading, dome >= waste_gas) if max(dome, waste_gas) > 0 else None


def _near_limit(limits: Limits, reading: Reading, dome: bool) -> Phrase:
    if dome and reading.dome_temp is not None:
        template = "The dome is at {value:.0f} °C against a limit of {limit:.0f} °C: firing is cut."
        return say(template, value=reading.dome_temp, limit=limits.dome_max)
    if not dome and reading.waste_gas_temp is not None:
        template = (
            "Waste gas is at {value:.0f} °C against a limit of {limit:.0f} °C: firing is cut."
        )
        return say(template, value=reading.waste_gas_temp, limit=limits.waste_gas_max)
    return say("Firing stays cut until the temperature can be read again.")


class Cutback(Struct, array_like=True):
    cut: float = 0.0
    held: float = 0.0  # the part of `cut` that has built up over time
    for_dome: bool = False
    # As they were when cutting began.
    gas: float = 0.0
    air: float | None = None  # kept until the air is given back
    to_lean: float = 0.0
    air_left: float = 0.0  # where the guard last had the air
    over_seconds: float = 0.0
    dome_is_over: bool = False  # or else the waste gas is
    trend: WasteGasTrend = field(default_factory=WasteGasTrend)

    @property
    def failed(self) -> bool:
        return self.over_seconds >= SHED_SECONDS

    def end_burn(self) -> None:
        self.cut = self.held = self.over_seconds = 0.0
        self.trend.end_burn()

    def watch(self, limits: Limits, reading: Reading, seconds: float) -> tuple[float, float]:
        """Count the time over a limit. Returns the `nearness`."""
        near = dome, waste_gas = nearness(limits, reading)
        was_over = dome if self.dome_is_over else waste_gas
        if max(near) >= 1:
            self.over_seconds, self.dome_is_over = self.over_seconds + seconds, dome >= waste_gas
        elif was_over == -inf and self.over_seconds:  # losing the sensor has cooled nothing
            self.over_seconds += seconds
        elif was_over < CLEARLY_UNDER:
            self.over_seconds = 0.0
        return near

    def update(self, limits: Limits, burner: Burner, to_lean: float) -> None:
        """`to_lean` is the log of the lean bound over the present ratio."""
        reading, gas_gain, seconds = burner.reading, burner.gas_gain, burner.seconds
        dome, waste_gas = self.watch(limits, reading, seconds)
        rise = self.trend.rise * (RISE_CAUTION if self.cut else 1.0)
        foreseen = min(waste_gas + rise / WASTE_GAS_BAND, MOST_NEARNESS)
        if self.cut or foreseen > 1:  # a forecast errs, so it starts a cut only past the limit
            waste_gas = max(waste_gas, min(foreseen, FORESEEN_WEIGHT * foreseen))
        near = max(dome, waste_gas, -1.0)
        if reading.gas_valve is None or (near <= 0 and not self.cut):
            return
        if (dome if self.for_dome else waste_gas) == -inf and near <= 0:
            return  # the sensor that called for the cut is lost, so the cut stays
        if not self.cut:
            self.air = self.air_to_restore(limits, reading.air_valve) or reading.air_valve
            self.gas, self.to_lean, self.for_dome = reading.gas_valve, to_lean, False
        self.for_dome |= dome > 0
        most = max(self.gas - reading.gas_valve + MOST_AHEAD, 0.0) * gas_gain
        self.held = min(max(self.held + CUT_PER_SECOND_AT_LIMIT * near * seconds, 0.0), most)
        self.cut = self.held + CUT_AT_LIMIT * min(max(near, 0.0), MOST_NEARNESS)
        if near > RELEASE_NEARNESS:
            self.cut = max(self.cut, LEAST_CUT)

    def reason(self, limits: Limits, reading: Reading) -> Phrase:
        return too_hot(limits, reading) or _near_limit(limits, reading, self.for_dome)

    def target(self, burner: Burner, to_lean: float, wish: Valves | None) -> Valves:
        """Where the cut puts the valves. Gas rises only toward an able controller's `wish`."""
        reading, air = burner.reading, None
        gas = self.gas - self.cut / burner.gas_gain
        if not (self.air is None or reading.air_valve is None or reading.gas_valve is None):
            # Air follows the gas that has really gone. A lean flame cools the dome, so it keeps
            # the ratio at the lean bound. Waste gas needs less of both flows, at the old ratio.
            lead = GAS_LEAD + DEEP_LEAD * self.cut
            room = LEAN_ROOM if self.for_dome else max(self.to_lean - lead, LEAN_ROOM)
            cut_further = max(gas - reading.gas_valve, 0.0) * burner.gas_gain
            change = (to_lean + cut_further - room) / burner.air_gain
            self.air = max(self.air, reading.air_valve)  # keep air that an operator has added
            self.air_left, wanted = reading.air_valve, min(reading.air_valve + change, self.air)
            air = wanted if abs(wanted - reading.air_valve) > AIR_RESOLUTION else None
        if reading.gas_valve is None:
            return Valves(gas, air)
        if wish is None or wish.gas is None:
            return Valves(gas if gas < reading.gas_valve else None, air)
        return Valves(min(gas, wish.gas), air)

    def air_to_restore(self, limits: Limits, position: float | None) -> float | None:
        """The air position before the last cut, unless it is back or someone has set another."""
        if self.air is None or position is None:
            return None
        as_left = abs(position - self.air_left) <= limits.valve_step_max + POSITION_DOUBT
        if as_left and position < self.air - AIR_RESOLUTION:
            self.air_left = max(self.air_left, position)
        else:
            self.air = None
        return self.air
