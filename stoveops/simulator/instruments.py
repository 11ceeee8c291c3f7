"""What the PLC's inputs make of one stove: late, noisy, biased and rounded."""

import math
from collections import deque

from stoveops.process.signals import Phase, Reading
from stoveops.simulator.chance import Normal
from stoveops.simulator.design import Design
from stoveops.simulator.stove import Stove
from stoveops.simulator.supply import Supply

ATMOSPHERE = 101.3  # kPa
OXYGEN_NOISE = 0.05  # % by volume


class Transmitters:
    def __init__(self, design: Design, stove: Stove, normal: Normal) -> None:
        self._design, self._stove, self._normal = design, stove, normal
        spec, seconds = design.instruments, design.site.battery.sample_seconds
        self._dome_gain = 1 - math.exp(-seconds / spec.dome_lag_seconds)
        self._gain = 1 - math.exp(-seconds / spec.temp_lag_seconds)
        self._dome, self._waste_gas = stove.dome_temp, stove.bricks.waste_gas_temp
        self._outlet = stove.bricks.outlet_temp
        delay = 1 + round(spec.dome_dead_seconds / seconds)
        self._domes = deque([self._dome] * delay, maxlen=delay)

    def read(self, supply: Supply, blast_temp: float | None) -> Reading:
        """`blast_temp` is the main's one thermocouple, as shown."""
        stove, spec, normal = self._stove, self._design.instruments, self._normal
        self._domes.append(stove.dome_temp)
        self._dome += (self._domes[0] - self._dome) * self._dome_gain
        self._waste_gas += (stove.bricks.waste_gas_temp - self._waste_gas) * self._gain
        self._outlet += (stove.bricks.outlet_temp - self._outlet) * self._gain
        gas_flow = stove.gas_flow * stove.build.gas_meter
        if self._design.quirks.orifice_meters:
            usual = ATMOSPHERE + self._design.gas_header.pressure
            gas_flow *= math.sqrt(usual / (ATMOSPHERE + supply.gas.pressure))
        # round(10 * x) / 10 takes a fifth of the time of round(x, 1).
        reading = Reading(
            stove.name,
            stove.phase,
            round(100 * (supply.gas.pressure + spec.pressure_noise * normal())) / 100,
            round(100 * (supply.air.pressure + spec.pressure_noise * normal())) / 100,
            round(10 * (stove.gas_valve.position + spec.position_noise * normal())) / 10,
            round(10 * (stove.air_valve.position + spec.position_noise * normal())) / 10,
            round(10 * (self._dome + spec.temp_noise * normal())) / 10,
            round(10 * (self._waste_gas + spec.temp_noise * normal())) / 10,
            gas_flow * (1 + spec.flow_noise * normal()) // 1,
            stove.air_flow * stove.build.air_meter * (1 + spec.flow_noise * normal()) // 1,
            None,
            stove.blast_flow * (1 + spec.flow_noise / 2 * normal()) // 1,
        )
        noise = normal()
        if stove.phase is Phase.ON_BLAST:
            reading.blast_temp = blast_temp
            reading.outlet_temp = round(10 * (self._outlet + spec.temp_noise * noise)) / 10
        elif "flue_o2" not in spec.absent and (oxygen := stove.flue_oxygen(supply)) is not None:
            reading.flue_o2 = round(100 * (oxygen + OXYGEN_NOISE * noise)) / 100
        for signal in spec.absent:
            setattr(reading, signal, None)
        return reading
