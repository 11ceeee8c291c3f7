"""What each variant's network is shown in one record. No flow meter is among it."""

from typing import NamedTuple, Self

from stoveops.process.combustion import Quantity

PAPER_SIGNALS = ("gas_pressure", "air_pressure", "air_valve", "gas_valve", "dome_temp")


class TwinRecord(NamedTuple):
    """Differences, in units that mean the same on every stove. Floats live, arrays in training."""

    lean_of_aim: Quantity  # % by which the soft air/gas ratio exceeds the seeker's aim
    probe: Quantity  # % by which that aim exceeds the seeker's best ratio
    last_move: Quantity  # % of gas flow that the valve has added since the last record
    step: Quantity  # % of gas flow that one action adds or takes away
    over_target: Quantity  # °C of dome

    @classmethod
    def of(
        cls,
        *,
        ratio: Quantity,
        best: Quantity,
        aim: Quantity,
        moved: Quantity,
        valve_step: float,
        gas_gain: Quantity,
        over_target: Quantity,
    ) -> Self:
        return cls(
            100 * (ratio / aim - 1),
            100 * (aim / best - 1),
            100 * moved * gas_gain,
            100 * valve_step * gas_gain,
            over_target,
        )
