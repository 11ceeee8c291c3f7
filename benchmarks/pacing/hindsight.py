"""The least fuel for a recorded run, had all its gas, blast and changeovers been known ahead.

Air and ratio are free every few minutes, and the valves are perfect. No blow may end more than
5 °C short, the dome stays at its target and the waste gas under its limit, and the bricks start
and end as warm as they did. The optimum is local, found on a differentiable copy of the
simulator's bricks. Its figures come from playing it through the simulator's own.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from msgspec.structs import astuple
from scipy.optimize import minimize

from benchmarks.pacing.tape import Balance, Piece, Tape, play, stored, warmed_up
from stoveops.process.checkerwork import FLOW_EXPONENT
from stoveops.process.combustion import AIR_A, AIR_B, SECONDS_PER_HOUR, Fuel, air_heat, burn
from stoveops.process.signals import Phase
from stoveops.process.trial import BLAST_SHORTFALL
from stoveops.simulator.bricks import AMBIENT, LINING_SEES_GAS
from stoveops.simulator.design import Design

jax.config.update("jax_enable_x64", True)

BURN_PIECES, BLOW_PIECES = 12, 6  # to a step
PADDED_STEPS = 100  # lengths are rounded up to this, so that stoves share one compilation
RATES, EXCESS_AIR = (0.35, 1.5), (0.95, 1.4)
EXCESS_AIR_UNIT = 0.1  # makes the cost about as curved in the ratio as in the rate
PENALTY = 2e-3  # in % of the fuel, for each °C squared
ITERATIONS = 250


def _steps(pieces: list[Piece]) -> Iterator[list[Piece]]:
    for (phase, _), group in groupby(pieces, lambda piece: (piece.phase, piece.shared)):
        run, size = list(group), BURN_PIECES if phase is Phase.ON_GAS else BLOW_PIECES
        if phase is Phase.ON_BLAST and len(run) > 1:
            run, last = run[:-1], [run[-1:]]  # a short last step shows the outlet at the very end
        else:
            last = []
        yield from [run[at : at + size] for at in range(0, len(run), size)] + last


def _row(step: list[Piece]) -> list[float]:
    seconds, first = sum(piece.seconds for piece in step), step[0]
    blast = sum(piece.blast for piece in step) / seconds
    fuel = np.mean([astuple(piece.fuel) for piece in step], axis=0)
    alone = first.phase is Phase.ON_BLAST and not first.shared
    return [seconds, first.phase is Phase.ON_GAS, blast, alone, *fuel]


def _exchange(plant: Any, layers: Any, inlet: Any, a: Any, b: Any, seconds: Any) -> tuple[Any, Any]:
    """`Checkerwork.exchange`, with no branch."""
    conductance = plant["conductance"] * (a / plant["stream"]) ** FLOW_EXPONENT / len(layers)
    warming = seconds * len(layers) / plant["capacity"]

    def through(gas: Any, brick: Any) -> tuple[Any, Any]:
        approach = 1 / ((a + 2 * b * gas) * (1 / conductance + warming / 2) + 0.5)
        leaving = gas + jnp.minimum(approach, 1) * (brick - gas)
        return leaving, brick + warming * (gas - leaving) * (a + b * (gas + leaving))

    return jax.lax.scan(through, inlet, layers)


def _step(plant: Any, layers: Any, row: Any, choice: Any) -> tuple[Any, Any]:
    """Gives the layers after it, and its fuel, heat and squared excesses."""
    seconds, burning, blast, alone, *fuel = row
    fuel, air, cold = Fuel(*fuel), plant["air"] * choice[0], air_heat(plant["cold"])
    gas = air / (fuel.air_demand * choice[1] * EXCESS_AIR_UNIT)
    flame = burn(fuel, gas, air)
    inlet = flame.temp * plant["kept"]
    waste_gas, fired = _exchange(plant, layers, inlet, flame.a, flame.b, seconds)
    outlet = layers[0]
    for _ in range(2):  # the mixer's share depends on the outlet that it leads to
        share = jnp.minimum((air_heat(plant["set_point"]) - cold) / (air_heat(outlet) - cold), 1)
        rate = jnp.maximum(blast, 1.0) * share / SECONDS_PER_HOUR
        outlet, blown = _exchange(
            plant, layers[::-1], plant["cold"], rate * AIR_A, rate * AIR_B, seconds
        )
    after = jnp.where(burning, fired, jnp.where(blast > 0, blown[::-1], layers))
    after -= plant["cooling"] * seconds * (after - AMBIENT)
    dome = inlet - plant["dome_sees_brick"] * (inlet - (layers[0] + fired[0]) / 2)
    over = jnp.array([dome - plant["dome_target"], waste_gas - plant["waste_gas_max"]])
    under = jnp.maximum(plant["set_point"] - BLAST_SHORTFALL - outlet, 0)
    excess = burning * jnp.sum(jnp.maximum(over, 0) ** 2) / 20 + alone * under**2
    energy = burning * gas * fuel.heating_value / SECONDS_PER_HOUR
    heat = (blast > 0) * rate * (air_heat(outlet) - cold)
    return after, jnp.array([energy * seconds, heat * seconds, excess])


@jax.jit
@jax.value_and_grad
def _cost(choices: Any, plant: Any, rows: Any) -> Any:
    last, sums = jax.lax.scan(
        lambda layers, each: _step(plant, layers, *each),
        plant["layers"],
        (rows, choices.reshape(-1, 2)),
    )
    fuel, heat, excess = sums.sum(axis=0)
    heat += plant["capacity"] * (last.mean() - plant["layers"].mean())
    return 100 * fuel / heat + PENALTY * (excess + (last.mean() - plant["last"]) ** 2)


def optimum(design: Design, tape: Tape) -> Balance:
    limits, bricks = design.site.limits, warmed_up(tape, lambda piece: 1.0)
    scored, ended = tape.pieces[tape.scored_from :], warmed_up(tape, lambda piece: 1.0)
    play(tape, scored, ended, lambda piece: 1.0)
    checkerwork, steps = bricks.checkerwork, list(_steps(scored))
    plant = {
        "layers": np.array(bricks.layers),
        "last": stored(ended) / checkerwork.capacity,
        "capacity": checkerwork.capacity,
        "conductance": checkerwork.conductance,
        "stream": checkerwork.rated_stream,
        "cooling": design.shell_loss / checkerwork.capacity,
        "kept": 1 - design.chamber_cooling,
        "air": tape.design_air,
        "cold": tape.cold_blast,
        "set_point": tape.set_point,
        "dome_sees_brick": (1 - design.instruments.dome_sees_flame) * (1 - LINING_SEES_GAS),
        "dome_target": limits.dome_target,
        "waste_gas_max": limits.waste_gas_max,
    }
    rows = [_row(step) for step in steps]
    rows += [[0.0] * 4 + rows[0][4:]] * (-len(rows) % PADDED_STEPS)
    table, excess_air = np.array(rows), np.divide(EXCESS_AIR, EXCESS_AIR_UNIT)
    best = minimize(
        lambda choices: tuple(map(np.asarray, _cost(choices, plant, table))),
        np.tile([0.95, 1.04 / EXCESS_AIR_UNIT], len(rows)),
        jac=True,
        method="L-BFGS-B",
        bounds=[RATES, tuple(excess_air)] * len(rows),
        options={"maxiter": ITERATIONS, "maxcor": 30},
    ).x.reshape(-1, 2)
    pieces = [
        _refired(piece, tape.design_air * rate, excess * EXCESS_AIR_UNIT)
        for step, (rate, excess) in zip(steps, best.tolist(), strict=False)
        for piece in step
    ]
    return play(tape, pieces, bricks, lambda piece: 1.0)


def _refired(piece: Piece, air: float, excess_air: float) -> Piece:
    if piece.phase is not Phase.ON_GAS:
        return piece
    fuel, seconds = piece.fuel, piece.seconds
    gas = air / (fuel.air_demand * excess_air)
    flame, energy = burn(fuel, gas, air), gas * fuel.heating_value / SECONDS_PER_HOUR
    sums = (energy, air, 0.0, flame.temp * flame.a, flame.a, flame.b)
    return Piece(piece.phase, False, fuel, seconds, *(each * seconds for each in sums))
