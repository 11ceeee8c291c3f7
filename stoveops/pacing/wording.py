"""A trial's report in sentences, for the page and the command alike."""

from collections.abc import Iterator
from typing import NamedTuple

from stoveops.control.names import controller_name
from stoveops.pacing.proof.blocks import LeftOut
from stoveops.pacing.proof.design import FEWEST_PAIRS, TrialDesign
from stoveops.pacing.proof.report import (
    OPEN,
    TOO_SMALL_TO_MATTER,
    Change,
    Figures,
    Measure,
    Report,
    Verdict,
)
from stoveops.process.advice import Phrase, say
from stoveops.process.blast_heat import COLD_BLAST
from stoveops.process.trial import BLAST_SHORTFALL

NOTABLY_COOLER = 1.0  # °C of blast
# One controller's failures are a finding when they are this many, and twice the other's.
MANY_FAILURES = 4

LEFT_OUT = {
    LeftOut.WASHOUT: say("Wash-out"),
    LeftOut.BROKEN: say("Gap, trip or stop"),
    LeftOut.METERS: say("Meter failed"),
    LeftOut.MODE: say("Not in a mode that counts"),
    LeftOut.FAILOVER: say("Another controller in charge"),
    LeftOut.UPSET: say("Gas allowance, or a change of demand"),
}


class Row(NamedTuple):
    label: Phrase
    baseline: str
    candidate: str
    change: str
    interval: Phrase | None


def names_of(design: TrialDesign) -> dict[str, Phrase | str]:
    return {"baseline": _name(design, False), "candidate": _name(design, True)}


def _name(design: TrialDesign, candidate: bool) -> Phrase | str:
    return controller_name(design.controller(candidate))


def headline(design: TrialDesign, report: Report) -> Phrase:
    names = names_of(design)
    if report.verdict is Verdict.SAME:
        return say(
            "{candidate} and {baseline} burn the same gas for the same heat, to within {share:g}%.",
            share=100 * TOO_SMALL_TO_MATTER,
            **names,
        )
    if report.verdict in OPEN or not report.figures:
        return say("The data cannot yet tell whether {candidate} saves gas.", **names)
    change = report.figures.gas_per_heat.change
    if report.verdict is Verdict.BORROWED:
        return say(
            "{controller} burnt less gas, but was still drawing on stored heat, "
            "so the data cannot tell whether that would last.",
            controller=_name(design, change.estimate < 0),
        )
    least, most = sorted((abs(change.low or 0), abs(change.high or 0)))
    sizes = {"size": abs(change.estimate), "least": least, "most": most}
    if report.verdict is Verdict.SAVES:
        return say(
            "{candidate} burns {size:.1f}% less gas than {baseline} for the same heat "
            "(between {least:.1f} and {most:.1f}%).",
            **(names | sizes),
        )
    return say(
        "{candidate} burns {size:.1f}% more gas than {baseline} for the same heat "
        "(between {least:.1f} and {most:.1f}%).",
        **(names | sizes),
    )


def outlook(report: Report) -> Phrase | None:
    """What it would take to reach a verdict. None once there is one."""
    if report.more_blocks is None:
        return say("At this scatter, even several hundred more blocks would not settle it.")
    if report.verdict is Verdict.TOO_FEW:
        return say(
            "An interval takes {fewest} sound pairs of blocks or more. "
            "It needs at least {blocks} more blocks.",
            fewest=FEWEST_PAIRS,
            blocks=report.more_blocks,
        )
    if report.verdict is Verdict.UNDECIDED:
        return say(
            "It needs about {blocks} more blocks, if they are like those so far.",
            blocks=report.more_blocks,
        )
    return None


def cautions(design: TrialDesign, report: Report) -> Iterator[Phrase]:
    """What a reader must know before quoting the headline."""
    if figures := report.figures:
        cooler = figures.blast_temp.change
        if (cooler.high or 0) < 0 and cooler.estimate < -NOTABLY_COOLER:
            yield say(
                "The blast was {size:.1f} °C cooler under {candidate}, "
                "so the gas is not compared like for like.",
                size=-cooler.estimate,
                candidate=_name(design, True),
            )
        if figures.short and (figures.short.change.low or 0) > 0:
            yield say(
                "The blast was short of the set point more often under {candidate}.",
                candidate=_name(design, True),
            )
    if figures and report.borrowed:
        yield say(
            "The stoves were still cooling under {controller}: about {size:.1f}% of its blast "
            "heat came out of store. A trial with a longer wash-out would show whether it lasts.",
            controller=_name(design, figures.gas_per_heat.change.estimate < 0),
            size=report.borrowed,
        )
    elif report.fading:
        yield say(
            "The difference changes from a block's first counted cycle to its last, "
            "so stored heat may outlast the wash-out. Repeat the trial with a longer one."
        )
    reasons = (LeftOut.MODE, LeftOut.FAILOVER)
    lost = [sum(report.left_out.get(why, (0, 0))[side] for why in reasons) for side in (0, 1)]
    if max(lost) >= max(MANY_FAILURES, 2 * min(lost) + 1):
        yield say(
            "{controller} lost {most} cycles to failover or a change of mode, against {fewest}. "
            "The figures cover only the cycles that it finished.",
            controller=_name(design, lost[1] > lost[0]),
            most=max(lost),
            fewest=min(lost),
        )


def rows(figures: Figures) -> Iterator[Row]:
    yield _row(say("Gas per unit of blast heat, Nm³/GJ"), figures.gas_per_heat, 1, "%")
    yield _row(say("Fuel energy per unit of blast heat, GJ/GJ"), figures.fuel_per_heat, 3, "%")
    yield _row(say("CO₂ per unit of blast heat, kg/GJ"), figures.co2_per_heat, 1, "%")
    yield _row(say("Mean blast temperature, °C"), figures.blast_temp, 1, " °C")
    if figures.short:
        label = say("Time over {size:g} °C short of the set point, %", size=BLAST_SHORTFALL)
        yield _row(label, figures.short, 1, "")
    if figures.gas_a_day and figures.co2_a_day:
        yield Row(say("Gas a day, Nm³"), "", "", *_changed(figures.gas_a_day, 0, ""))
        yield Row(say("CO₂ a day, t"), "", "", *_changed(figures.co2_a_day, 1, ""))


def _row(label: Phrase, measure: Measure, decimals: int, unit: str) -> Row:
    levels = (f"{level:.{decimals}f}" for level in (measure.baseline, measure.candidate))
    return Row(label, next(levels), next(levels), *_changed(measure.change, 1, unit))


def _changed(change: Change, decimals: int, unit: str) -> tuple[str, Phrase | None]:
    def signed(value: float) -> str:
        return f"{value:+z,.{decimals}f}{unit}".replace("-", "−")

    if change.low is None or change.high is None:
        return signed(change.estimate), None
    interval = say("{low} to {high}", low=signed(change.low), high=signed(change.high))
    return signed(change.estimate), interval


def assumptions(design: TrialDesign, report: Report) -> Iterator[Phrase]:
    yield say(
        "Blocks run in pairs, one of each controller, in an order decided by a coin. In each "
        "block, every stove has {washout} wash-out and {measured} measured cycles.",
        washout=design.washout,
        measured=design.measured,
    )
    if design.advisory_counts:
        yield say("Burns in auto and in advisory count, whether or not the advice was taken.")
    else:
        yield say("Only burns in auto count.")
    yield say(
        "Changes are corrected for blast flow and for steady drift. Intervals are 95% confidence "
        "sequences over the pairs: they hold however often this report is read, and whenever "
        "the trial is stopped."
    )
    if report.figures:
        yield say("The mean blast flow was {flow:,.0f} Nm³/h.", flow=report.figures.blast_flow)
    gas = design.gas
    yield say(
        "The gas is taken to be {co:g}% CO, {h2:g}% H₂, {co2:g}% CO₂ and {ch4:g}% CH₄, which "
        "gives {heating_value:.2f} MJ and {stack:.3f} kg of CO₂ per Nm³. It was not measured.",
        co=gas.co,
        h2=gas.h2,
        co2=gas.co2,
        ch4=gas.ch4,
        heating_value=gas.heating_value,
        stack=gas.stack_co2,
    )
    yield say(
        "CO₂ is what leaves the stoves' stack, with the CO₂ that the gas held already. The works "
        "as a whole emits less only if the gas that is saved replaces another fuel."
    )
    yield say(
        "Blast heat is counted from {cold:g} °C. A meter's steady bias is in the amounts, "
        "and cancels in the percentages.",
        cold=COLD_BLAST,
    )
