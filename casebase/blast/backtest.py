"""Forecast past blows again, to see how a set of cases would have done."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from casebase.blast.case import BLOW_CURVES, Blow
from casebase.blast.forecast import forecast
from casebase.blast.library import Library
from casebase.blast.published import published_forecast
from casebase.blast.scoring import curve_error, score
from stoveops.process.site import Site

MIN_CASES = 8
MAX_TESTED = 48


class Backtest(Struct):
    """Mean absolute errors in °C, of forecasts made at the start of each later blow."""

    learned_from: int
    tested_on: int
    adapted: float
    published: float | None
    previous_blow: float | None
    covered: float | None  # share of the minutes inside the 90% band
    loss_error: float | None  # mean absolute minutes, over blows that lost the set point
    worst_loss_error: float | None


def as_query(case: Blow) -> Blow:
    """What was known of a case as its blow began."""
    values = {name: value for name, value in case.values.items() if name != "handover_minutes"}
    opening = {name: getattr(case, name)[:1] for name in BLOW_CURVES}
    return replace(case, start_ms=case.start_ms or 0, values=values, **opening)


def backtest(site: Site, cases: Sequence[Blow], learned_from: int | None = None) -> Backtest | None:
    """Learn from the earlier cases and forecast the later ones. None if there are too few."""
    if len(cases) < MIN_CASES:
        return None
    split = learned_from or max(len(cases) * 2 // 3, len(cases) - MAX_TESTED)
    library, latest = Library.of(cases[:split]), {case.stove: case for case in cases[:split]}
    scores, published, previous = [], [], []
    for case in cases[split:]:
        query, measured = as_query(case), case.alone()
        scores.append(score(forecast(site, library, query), measured, skip=1))
        published.append(curve_error(published_forecast(library, query).blast, measured, skip=1))
        if case.stove in latest:
            previous.append(curve_error(latest[case.stove].alone(), measured, skip=1))
        latest[case.stove] = case
    scored = [each for each in scores if each]
    if not scored:
        return None
    losses = [abs(each.loss_error) for each in scored if each.loss_error is not None]
    return Backtest(
        learned_from=split,
        tested_on=len(scored),
        adapted=fmean(each.error for each in scored),
        published=mean_of(published),
        previous_blow=mean_of(previous),
        covered=mean_of(each.covered for each in scored),
        loss_error=mean_of(losses),
        worst_loss_error=max(losses, default=None),
    )


def mean_of(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None
