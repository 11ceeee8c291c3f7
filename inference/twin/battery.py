"""A twin as a plant that `run_trial` can drive."""

from datetime import UTC, datetime, timedelta

import numpy as np

from inference.twin.burns import Burns
from inference.twin.model import Twin
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase, Reading, Sample
from stoveops.process.trial import Firing, Truth

START = datetime(2026, 1, 1, tzinfo=UTC)


class TwinBattery:
    """It models the burns only, so its samples and scores hold nothing of the blast."""

    def __init__(self, twin: Twin, seed: int = 0, randomise: float = 0.0) -> None:
        self.site = twin.site
        self._burns = Burns(twin, 1, seed, randomise)
        self._time, self._period = START, timedelta(seconds=twin.site.battery.sample_seconds)
        self._orders: np.ndarray | None = None
        blow = 60 * twin.site.battery.on_blast_minutes
        changeover = (twin.cycle_seconds - twin.burn_seconds - blow) / 2
        self._blow = (twin.burn_seconds + changeover, twin.cycle_seconds - changeover)

    def step(self) -> Sample:
        burns = self._burns
        burns.step(*(() if self._orders is None else self._orders))
        self._orders = None
        self._time += self._period
        columns = [values[0].tolist() for values in burns.measured.values()]
        readings = []
        for name, since, *values in zip(
            burns.names, burns.burn_seconds[0].tolist(), *columns, strict=True
        ):
            # NaN, which marks a signal that the plant lacks, is not equal to itself.
            known = {s: v for s, v in zip(burns.measured, values, strict=True) if v == v}
            readings.append(Reading(name, self._phase(since), **known))
        return Sample(self._time, readings)

    def move(self, stove: str, valves: Valves) -> None:
        if self._orders is None:
            self._orders = np.full((2, *self._burns.lit.shape), np.nan)
        orders = np.array([valves.gas, valves.air], dtype=float)  # None becomes NaN
        self._orders[:, 0, self._burns.names.index(stove)] = orders

    def truth(self) -> Truth:
        burns = self._burns
        columns = np.concatenate(
            [
                burns.burn_seconds,
                burns.flame_loss,
                burns.fuel,
                burns.fuel * burns.unburnt,
                burns.dome,
                burns.waste_gas,
                burns.best_ratio,
            ]
        )
        stoves = zip(burns.names, burns.lit[0], columns.T.tolist(), strict=True)
        return Truth({name: Firing(*values) for name, lit, values in stoves if lit})

    def _phase(self, since_light_off: float) -> Phase:
        if since_light_off < self._burns.twin.burn_seconds:
            return Phase.ON_GAS
        start, end = self._blow
        return Phase.ON_BLAST if start <= since_light_off < end else Phase.CHANGEOVER
