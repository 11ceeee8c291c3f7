"""One motorised control valve."""

import math

import numpy as np

from stoveops.process.valves import follow, installed_curve
from stoveops.simulator.design import ValveDesign


class Actuator:
    """`position` is the shaft, which is what is measured. The disc trails it by the backlash."""

    def __init__(self, design: ValveDesign, flow: float, pressure: float, seconds: float) -> None:
        """It passes `flow` at its preset and `pressure`."""
        self.preset = design.preset
        self.target = self.position = self._disc = 0.0
        self.conductance = 0.0  # Nm³/h per root of a kPa
        self.stiction = 0.0  # % by which the target must differ before the shaft moves
        self._design = design
        self._stride = 100 * seconds / design.stroke_seconds
        at_preset = installed_curve(design.preset, design.exponent, design.authority)
        self._capacity = flow / at_preset / math.sqrt(pressure)
        self._slipping = False

    def preset_share(self, share: float) -> None:
        """Move the preset to where it passes this share of the design flow."""
        design, positions = self._design, np.arange(101.0)
        flows = installed_curve(positions, design.exponent, design.authority)
        wanted = share * np.interp(design.preset, positions, flows)
        self.preset = float(np.interp(wanted, flows, positions))

    def place(self, position: float) -> None:
        self.target = self.position = self._disc = position
        self._slipping = False
        self._settle()

    def force(self, target: float) -> None:
        """The sequence's strokes are long enough to free even a stuck valve."""
        self.target, self._slipping = target, target != self.position

    def step(self) -> None:
        distance = self.target - self.position
        if distance and (self._slipping or abs(distance) > self.stiction):
            self._slipping = abs(distance) > self._stride
            if self._slipping:
                self.position += math.copysign(self._stride, distance)
            else:
                self.position = self.target
            self._settle()

    def _settle(self) -> None:
        design = self._design
        self._disc = follow(self._disc, self.position, design.backlash / 2)
        # The shut-off valve in series closes with it.
        opening = min(max(self._disc, 0.0), 100.0) if self.position else 0.0
        share = installed_curve(opening, design.exponent, design.authority)
        self.conductance = self._capacity * share
