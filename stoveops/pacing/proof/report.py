"""What a trial's blocks show so far."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum
from statistics import fmean

from msgspec import Struct

from stoveops.pacing.proof.blocks import BlockResult, LeftOut
from stoveops.pacing.proof.carry_over import borrowed, is_fading
from stoveops.pacing.proof.design import FEWEST_PAIRS, TrialDesign
from stoveops.pacing.proof.intervals import Estimate
from stoveops.pacing.proof.pairs import Figure, Pair, compare, differences, log_gas, partners_among

TOO_SMALL_TO_MATTER = 0.01  # a change of gas, as a share
FURTHEST_PAIRS = 200  # that the report looks ahead


class Verdict(StrEnum):
    TOO_FEW = "too_few"  # pairs for any interval
    UNDECIDED = "undecided"
    SAVES = "saves"
    COSTS = "costs"
    BORROWED = "borrowed"  # one burnt less, but stored heat could account for it
    SAME = "same"  # any difference is too small to matter


OPEN = (Verdict.TOO_FEW, Verdict.UNDECIDED)


class Change(Struct, frozen=True):
    """From the baseline to the candidate. The bounds are None until there are enough pairs."""

    estimate: float
    low: float | None = None
    high: float | None = None

    def times(self, factor: float) -> "Change":
        low, high = (None if bound is None else bound * factor for bound in (self.low, self.high))
        return Change(self.estimate * factor, low, high)


class Measure(Struct, frozen=True):
    """One figure under each controller, at equal blast flow."""

    baseline: float
    candidate: float
    change: Change


class Step(Struct, frozen=True):
    """One pair's own change of gas per heat, and what the report said once it was in. In %."""

    pair: int
    change: float
    so_far: Change | None


class Figures(Struct, frozen=True, kw_only=True):
    gas_per_heat: Measure  # Nm³/GJ, and its change in %
    fuel_per_heat: Measure  # GJ/GJ, likewise
    co2_per_heat: Measure  # kg/GJ, likewise
    blast_temp: Measure  # °C
    short: Measure | None  # % of the time; None without a set point
    blast_flow: float  # Nm³/h, over both controllers
    # Their change over a day of the trial's blast. None if no stove was lit twice in a block.
    gas_a_day: Change | None  # Nm³
    co2_a_day: Change | None  # t


class Report(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    pairs: int  # that count
    lost_pairs: int
    more_blocks: int | None  # until a verdict is likely. None is more than can be foreseen.
    figures: Figures | None
    steps: list[Step]
    borrowed: float | None  # % of its blast heat that the thriftier one took out of store
    fading: bool  # the change differs between a block's first and last counted cycles
    left_out: dict[LeftOut, tuple[int, int]]  # cycles of the baseline, and of the candidate


def report_on(design: TrialDesign, blocks: Sequence[BlockResult]) -> Report:
    whole = partners_among(blocks)
    sound = [two for two in whole if two.are_comparable(design)]
    pairs = [two.pair() for two in sound]
    gas = compare(pairs, log_gas)
    verdict, drawn = _verdict(gas), None
    if gas and verdict in (Verdict.SAVES, Verdict.COSTS):
        drawn = borrowed([two.candidate if gas.mean < 0 else two.baseline for two in sound])
        if drawn and drawn > abs(gas.mean) - gas.reach():
            verdict = Verdict.BORROWED
    more_pairs = _more_pairs(gas, len(pairs)) if verdict in OPEN else 0
    # Expect as many pairs to be lost as have been so far.
    run_per_sound = (len(whole) + 1) / (len(pairs) + 1)
    return Report(
        verdict=verdict,
        pairs=len(pairs),
        lost_pairs=len(whole) - len(pairs),
        more_blocks=more_pairs and 2 * math.ceil(more_pairs * run_per_sound),
        figures=_figures(design, pairs, [block for two in sound for block in two]) if gas else None,
        steps=[_step(pairs[: count + 1]) for count in range(len(pairs))],
        borrowed=drawn and 100 * drawn,
        fading=is_fading(sound),
        left_out=_count_left_out(blocks),
    )


def _change(fit: Estimate, scale: Callable[[float], float] = float) -> Change:
    reach = fit.reach()
    if math.isinf(reach):
        return Change(scale(fit.mean))
    return Change(scale(fit.mean), scale(fit.mean - reach), scale(fit.mean + reach))


def _percent(log_ratio: float) -> float:
    return 100 * math.expm1(min(log_ratio, 10))  # a first interval can be wider than floats go


def _verdict(gas: Estimate | None) -> Verdict:
    if gas is None or math.isinf(gas.reach()):
        return Verdict.TOO_FEW
    if abs(gas.mean) > gas.reach():
        return Verdict.SAVES if gas.mean < 0 else Verdict.COSTS
    return Verdict.SAME if abs(gas.mean) + gas.reach() < TOO_SMALL_TO_MATTER else Verdict.UNDECIDED


def _more_pairs(gas: Estimate | None, pairs: int) -> int | None:
    """Until there would be a verdict, if the estimate and the noise stayed as they are."""
    fewest = max(1, FEWEST_PAIRS - pairs)
    if gas is None:
        return fewest
    enough = max(abs(gas.mean), TOO_SMALL_TO_MATTER - abs(gas.mean))
    return next((more for more in range(fewest, FURTHEST_PAIRS) if gas.reach(more) < enough), None)


def _measure(pairs: Sequence[Pair], figure: Figure, in_logs: bool = False) -> Measure:
    fit = compare(pairs, figure)
    assert fit, "the covariates alone decide whether there is a fit"
    middle = fmean(figure(each) for pair in pairs for each in (pair.baseline, pair.candidate))
    baseline, candidate = middle - fit.mean / 2, middle + fit.mean / 2
    if in_logs:
        return Measure(math.exp(baseline), math.exp(candidate), _change(fit, _percent))
    # The correction must not take a share of the time below nothing.
    return Measure(max(baseline, 0.0), max(candidate, 0.0), _change(fit))


def _figures(design: TrialDesign, pairs: Sequence[Pair], blocks: Sequence[BlockResult]) -> Figures:
    gas = _measure(pairs, log_gas, in_logs=True)

    def gas_times(factor: float) -> Measure:
        return Measure(gas.baseline * factor, gas.candidate * factor, gas.change)

    heats = [rate * block.output().heat for block in blocks if (rate := block.cycles_a_day)]
    gas_a_day = gas.change.times(gas.baseline * fmean(heats) / 100) if heats else None
    has_set_point = all(block.counted[0].demand.set_point for block in blocks)
    return Figures(
        gas_per_heat=gas,
        fuel_per_heat=gas_times(design.gas.heating_value / 1000),
        co2_per_heat=gas_times(design.gas.stack_co2),
        blast_temp=_measure(pairs, lambda output: output.blast_temp),
        short=_measure(pairs, lambda output: output.short_percent) if has_set_point else None,
        blast_flow=fmean(each.blast_flow for p in pairs for each in (p.baseline, p.candidate)),
        gas_a_day=gas_a_day,
        co2_a_day=gas_a_day and gas_a_day.times(design.gas.stack_co2 / 1000),
    )


def _step(pairs: Sequence[Pair]) -> Step:
    own, fit = differences(pairs[-1:], log_gas)[0], compare(pairs, log_gas)
    return Step(pairs[-1].number, _percent(own), _change(fit, _percent) if fit else None)


def _count_left_out(blocks: Sequence[BlockResult]) -> dict[LeftOut, tuple[int, int]]:
    counts = Counter(
        (cycle.left_out, block.candidate) for block in blocks for cycle in block.cycles
    )
    both = {why: (counts[why, False], counts[why, True]) for why in LeftOut}
    return {why: two for why, two in both.items() if any(two)}
