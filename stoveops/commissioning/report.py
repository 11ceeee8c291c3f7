"""What a commissioning found. It is stored as JSON."""

from msgspec import Struct

from inference.policy.card import Agreement
from stoveops.process.advice import Phrase

HOLDING = "never move"  # the scoreboard's baseline
UNLEARNED = "optimizer"  # the one fallback that learns the gas live, and not from this history
# The others learned from the history that the twin was fitted to, which flatters them on it.
FLATTERY = 1.5


class Coverage(Struct):
    """How much history one stove has."""

    stove: str
    hours: float
    burn_hours: float
    cycles: int
    whole_cycles: int  # with no gap or interruption


class Points(Struct):
    x: list[float]
    y: list[float]


class LineFit(Struct):
    """A flow curve, beside the meter that it was fitted to."""

    metered: bool
    error: float  # % of the flow, in half-minute means
    backlash: float
    curve: Points  # flow at the usual pressure, against the valve
    seen: Points  # the meter, brought to that pressure


class StoveFit(Struct):
    stove: str
    transferred: bool
    usual_ratio: float
    dome_lag: float
    gas: LineFit
    air: LineFit


class Entry(Struct, kw_only=True):
    """One controller's result, in closed loop on the twin."""

    controller: str
    metered: bool  # it was shown the flow meters
    # With the dome target out of reach:
    flame_loss: float  # °C
    unburnt: float  # % of the fuel
    valve_travel: float  # % per burn hour
    trace: Points  # flame loss against minutes, in the first run
    # With the site's own target:
    dome_peak: float
    breaches: list[str]  # names of the limits that it broke
    objection: Phrase | None = None  # why it may not be a fallback


class Cases(Struct):
    blast: int
    dome: int
    kept_out: dict[str, int]  # cycles, by reason
    # Mean absolute error in °C on the later cycles, from the earlier ones.
    forecast_error: float | None = None
    previous_blow_error: float | None = None


class StoveReserve(Struct):
    stove: str
    blows: int
    end: float  # °C at the outlet, as a usual blow ends
    # RMS, in °C, of that temperature as foreseen at the start of each blow:
    error: float
    previous_blow_error: float


class HeatFit(Struct):
    mixer: bool
    outlet_measured: bool
    margin: float  # °C that pacing keeps in hand at first
    stoves: list[StoveReserve]


class Report(Struct, kw_only=True):
    first_ms: int
    last_ms: int
    coverage: list[Coverage]
    findings: list[Phrase]  # what is wrong with the history, though not enough to refuse it
    fits: list[StoveFit]
    twin_grade: str
    twin_explained: float
    agreement: Agreement | None
    cases: Cases
    trial_hours: float
    scoreboard: list[Entry]  # best first
    seconds: float
    heat: HeatFit | None = None

    @property
    def ranking(self) -> list[str]:
        """The controllers that are fit to fall back on, best first."""
        losses = {
            entry.controller: entry.flame_loss * (1 if entry.controller == UNLEARNED else FLATTERY)
            for entry in self.scoreboard
            if not entry.objection and entry.controller != HOLDING
        }
        return sorted(losses, key=losses.__getitem__)
