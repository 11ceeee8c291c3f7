"""The gas or the air side of a twin's copies: the main, the valves and the meters."""

import numpy as np

from inference.profile.statistics import Floats
from inference.twin.model import PRESSURE_MEMORIES, Twin
from inference.twin.variation import NOISE_DOUBT, Drift, Variation, along_rows
from stoveops.process.valves import clamp, follow

OPENINGS = np.linspace(0, 100, 101)
SHUT = 0.1  # % open
# How far a copy may be from the fit.
CURVE_DOUBT = 0.08  # on the power of the opening, so that no soft meter is exact
PRESSURE_DOUBT = 0.25
BACKLASH_DOUBT = 0.25  # % of travel
PRESET_DOUBT = 0.02
FLOW_DRIFT_SECONDS = 1800.0
WANDER_BLOCK_SECONDS = 30.0  # over which the profile measured the flow's wander about its curve


class Line:
    flow: Floats  # true, on the profile's scale
    pressure: Floats

    def __init__(self, name: str, twin: Twin, vary: Variation) -> None:
        self._name, self._vary, self._header = name, vary, getattr(twin, f"{name}_header")
        names = twin.site.battery.stoves
        curves = [getattr(twin.profile.stoves[stove], name) for stove in names]
        valves = [getattr(twin.profile.stoves[stove], f"{name}_valve") for stove in names]

        def column(parts: list, field: str) -> Floats:
            return np.array([getattr(part, field) for part in parts])

        presets = column([twin.stoves[stove] for stove in names], f"{name}_preset")
        self.preset = (presets * vary.factor(PRESET_DOUBT)).clip(0, 100).round(1)
        self._stride = column(valves, "speed") * vary.seconds
        self._slack = np.abs(column(valves, "backlash") + vary.offset(BACKLASH_DOUBT)) / 2
        reported = np.isfinite(vary.noise(twin, f"{name}_valve"))
        self._position_noise = np.where(reported, column(valves, "noise"), np.nan)
        rows = [c.flows(OPENINGS, np.full(len(OPENINGS), c.pressure)) for c in curves]
        self._curve = along_rows(OPENINGS, rows)
        self._usual_flow = self._curve(column(valves, "usual"))
        self._bend = 1 + vary.offset(CURVE_DOUBT)
        self._usual_pressure = column(curves, "pressure")
        self._pressure_power = column(curves, "pressure_power")
        self._pressure_noise = vary.noise(twin, f"{name}_pressure")
        wander = np.array(self._header.wander) * vary.factor(PRESSURE_DOUBT, each_stove=False)
        self._main = Drift(vary, wander, np.array(PRESSURE_MEMORIES))

        metered = np.where(column(curves, "metered"), 1.0, np.nan)
        self._meter_noise = vary.noise(twin, f"{name}_flow") / self._usual_flow * metered
        leftover = column(curves, "noise") ** 2 * vary.seconds / WANDER_BLOCK_SECONDS
        drift = np.sqrt(np.maximum(column(curves, "wander") ** 2 - leftover, 0))
        self._flow_drift = Drift(vary, drift * vary.factor(NOISE_DOUBT), FLOW_DRIFT_SECONDS)
        self.load = np.full(vary.shape, self._header.usual_load / len(names))  # 1 is usual firing

    def place(self, positions: Floats) -> None:
        """Put the valves there at once, as when setting up a recovery."""
        self.target = self.position = self._disc = positions.clip(0, 100)

    def drive(self, orders: Floats | None, was_lit: np.ndarray, lit: np.ndarray) -> None:
        if orders is not None:
            self.target = np.where(np.isnan(orders), self.target, orders.clip(0, 100))
        self.target = np.where(was_lit, self.target, self.preset) * lit
        self.position = self.position + clamp(self.target - self.position, self._stride)
        self._disc = follow(self._disc, self.position, self._slack)

    def pass_flow(self) -> Floats:
        header = self._header
        sag = header.droop * (self.load.sum(axis=1, keepdims=True) - header.usual_load)
        relative = np.exp(self._main.step().sum(axis=1, keepdims=True) - sag)
        self.pressure = self._usual_pressure * relative
        opened = (self._curve(np.maximum(self._disc, 0)) / self._usual_flow) ** self._bend
        passing = relative**self._pressure_power * (1 + self._flow_drift.step())
        self.load = opened * passing * (self.position > SHUT)
        self.flow = self.load * self._usual_flow
        return self.flow

    def measure(self) -> dict[str, Floats]:
        name, read = self._name, self._vary.read
        return {
            f"{name}_pressure": read(self.pressure, self._pressure_noise, 100),
            f"{name}_valve": read(self.position, self._position_noise, 10),
            f"{name}_flow": read(self.flow, self.flow * self._meter_noise, 1),
        }
