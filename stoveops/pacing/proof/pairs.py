"""Match each block with its partner, and estimate how the two controllers differ."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from stoveops.pacing.proof.blocks import EVERY_CYCLE, BlockResult, Output
from stoveops.pacing.proof.design import TrialDesign, pair_of
from stoveops.pacing.proof.intervals import Estimate, estimate

Figure = Callable[[Output], float]


class Pair(NamedTuple):
    number: int
    candidate_first: bool
    baseline: Output
    candidate: Output


class Partners(NamedTuple):
    baseline: BlockResult
    candidate: BlockResult

    def are_comparable(self, design: TrialDesign) -> bool:
        sound = all(block.is_sound(design) for block in self)
        return sound and self.baseline.conditions == self.candidate.conditions

    def pair(self, part: slice = EVERY_CYCLE) -> Pair:
        number, first = pair_of(self.baseline.number), self.candidate.number < self.baseline.number
        return Pair(number, first, self.baseline.output(part), self.candidate.output(part))


def partners_among(blocks: Sequence[BlockResult]) -> list[Partners]:
    by_number = {block.number: block for block in blocks}
    seconds = ((by_number.get(b.number - 1), b) for b in blocks if b.number % 2 == 0)
    return [Partners(a, b) if b.candidate else Partners(b, a) for a, b in seconds if a]


def log_gas(output: Output) -> float:
    return math.log(output.gas_per_heat)


def log_flow(output: Output) -> float:
    return math.log(output.blast_flow)


def differences(pairs: Sequence[Pair], figure: Figure) -> list[float]:
    return [figure(pair.candidate) - figure(pair.baseline) for pair in pairs]


def compare(pairs: Sequence[Pair], figure: Figure) -> Estimate | None:
    """Corrected for blast flow, and for the order, which takes out any steady drift."""
    order = [1.0 if pair.candidate_first else -1.0 for pair in pairs]
    return estimate(differences(pairs, figure), differences(pairs, log_flow), order)
