"""A stored trial's report, and its cycles as a table."""

from collections.abc import Iterator, Sequence

from stoveops.pacing.models import Block, Trial
from stoveops.pacing.proof.report import Report, report_on
from stoveops.process.samples import from_ms

FIGURES = {
    "gas_nm3": "gas",
    "blast_heat_gj": "heat",
    "gas_per_heat_nm3_gj": "gas_per_heat",
    "blast_flow_nm3_h": "blast_flow",
    "blast_temp_c": "blast_temp",
    "blow_seconds": "seconds",
    "short_seconds": "short_seconds",
    "waste_gas_peak_c": "waste_gas_peak",
}


def report_of(trial: Trial, blocks: Sequence[Block]) -> Report:
    return report_on(trial.design, [block.result for block in blocks if block.result])


def export_cycles(trial: Trial, form: str) -> Iterator[bytes]:
    """Every judged cycle as `csv` or `xlsx`, so that others can check the report's sums."""
    import polars as pl

    from stoveops.historian.writers import write_csv, write_xlsx

    blocks = list(trial.blocks.all())
    compared = {step.pair for step in report_of(trial, blocks).steps}
    schema: dict[str, type] = {"block": int, "pair": int, "pair_counts": int}
    schema |= dict.fromkeys(("arm", "controller", "stove", "light_off", "left_out"), str)
    schema |= dict.fromkeys(("set_point_c", *FIGURES), float)
    rows = [row for block in blocks for row in _rows(trial, block, compared)]
    tidy = pl.col(pl.Float64).round(3).fill_nan(None)
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(tidy)
    return {"csv": write_csv, "xlsx": write_xlsx}[form]([frame])


def _rows(trial: Trial, block: Block, compared: set[int]) -> Iterator[tuple[object, ...]]:
    for cycle in block.result.cycles if block.result else ():
        yield (
            block.number,
            block.pair,
            int(block.pair in compared),
            "candidate" if block.candidate else "baseline",
            trial.design.controller(block.candidate),
            cycle.stove,
            from_ms(cycle.start_ms).astimezone(trial.battery.site.zone).isoformat(),
            cycle.left_out and cycle.left_out.value,
            cycle.demand.set_point,
            *(cycle.output and getattr(cycle.output, name) for name in FIGURES.values()),
        )
