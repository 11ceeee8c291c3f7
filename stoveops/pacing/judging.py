"""Once a block's last blow has ended, decide which of its cycles count, and keep their figures."""

from collections.abc import Sequence

import msgspec
from django.db.models import Count, Q

from stoveops.control.models import AdviceRecord
from stoveops.control.summaries import summarise
from stoveops.control.wishes import Wishes
from stoveops.pacing.models import Block, DemandChange, Trial
from stoveops.pacing.proof.blocks import LeftOut, Output, TrialCycle, output_of, wash_out
from stoveops.pacing.trials import conduct, modes_that_count, site_stamp
from stoveops.plant.models import Battery, Cycle
from stoveops.plant.rollups import load_buckets
from stoveops.process.figures import Figures
from stoveops.process.pacing import Demand
from stoveops.process.periods import MINUTE_MS
from stoveops.process.site import Site

# Of a burn, in the right mode under the right controller. Renewing auto may take a few minutes.
NEARLY_ALL = 0.95
# Times its usual length. A longer cycle has stood bottled and lost heat, as in a furnace stop.
LONGEST_CYCLE = 1.75


def follow_trials(battery: Battery) -> None:
    """Safe to repeat, to run late, and to run in two workers at once."""
    for trial in battery.trials.filter(settled=False):
        if trial.running:
            conduct(trial)
        for block in trial.blocks.filter(cycles=None).exclude(end_ms=None):
            _settle(battery, block)
        if not trial.running and not trial.blocks.filter(cycles=None).exists():
            Trial.objects.filter(pk=trial.pk).update(settled=True)


def _settle(battery: Battery, block: Block) -> None:
    assert block.end_ms
    lit = Cycle.objects.filter(
        stove__battery=battery, gas_start_ms__gte=block.start_ms, gas_start_ms__lt=block.end_ms
    )
    if block.trial.ended_ms:  # a burn that the stop cut in two is nobody's
        lit = lit.filter(gas_end_ms__lt=block.trial.ended_ms)
    overdue = battery.latest_ms > block.end_ms + _longest_ms(battery.site)
    if not overdue and lit.filter(finished=False).exists():
        return
    summarise(battery)
    cycles, changes = list(lit.select_related("stove")), list(battery.demand_changes.all())
    if any(cycle.outdated for cycle in cycles):  # cut again just now
        return
    judged = [_judge(battery, block, cycle, changes) for cycle in cycles]
    packed = msgspec.msgpack.encode(wash_out(judged, block.trial.design.washout))
    Block.objects.filter(pk=block.pk, cycles=None).update(cycles=packed)


def _judge(
    battery: Battery, block: Block, cycle: Cycle, changes: Sequence[DemandChange]
) -> TrialCycle:
    site, name = battery.site, cycle.stove.name
    demand, *later = _demands(site, changes, cycle.gas_start_ms, cycle.end_ms)
    steady = all(each == demand for each in later) and block.site_stamp == site_stamp(battery)
    cycle.stove.battery = battery
    output = _output(cycle, demand.set_point)
    left_out: LeftOut | None
    if cycle.excluded or not cycle.finished or _is_drawn_out(site, cycle):
        left_out = LeftOut.BROKEN
    elif not steady or demand.gas_allowance or name in demand.out_of_service:
        left_out = LeftOut.UPSET
    else:
        left_out = _fired_otherwise(block, cycle) or (None if output else LeftOut.METERS)
    return TrialCycle(name, cycle.gas_start_ms, output, left_out, demand)


def _longest_ms(site: Site) -> float:
    """Each stove waits for the others' blows, which may take longer than its own burn."""
    spec = site.battery
    waits = max(spec.on_gas_minutes, (len(spec.stoves) - 1) * spec.on_blast_minutes)
    return LONGEST_CYCLE * (waits + spec.on_blast_minutes) * MINUTE_MS


def _is_drawn_out(site: Site, cycle: Cycle) -> bool:
    return cycle.end_ms - cycle.gas_start_ms > _longest_ms(site)


def _demands(
    site: Site, changes: Sequence[DemandChange], first_ms: int, last_ms: int
) -> list[Demand]:
    """The one in force at `first_ms`, then each that followed, with the set point filled in."""
    earlier = [change for change in changes if change.time_ms <= first_ms]
    asked = [(earlier[-1].wishes if earlier else Wishes(), first_ms)]
    asked += [(c.wishes, c.time_ms) for c in changes if first_ms < c.time_ms <= last_ms]
    demands = [wishes.demand_at(site, time_ms) for wishes, time_ms in asked]
    usual = site.battery.blast_set_point
    return [msgspec.structs.replace(each, set_point=each.set_point or usual) for each in demands]


def _output(cycle: Cycle, set_point: float | None) -> Output | None:
    if not cycle.gas_per_heat:
        return None
    figures = msgspec.convert(cycle, Figures, from_attributes=True)
    minutes = load_buckets(cycle.stove, cycle.gas_start_ms, cycle.end_ms + 1)
    return output_of(figures, minutes, set_point)


def _fired_otherwise(block: Block, cycle: Cycle) -> LeftOut | None:
    design = block.trial.design
    burn = (cycle.gas_start_ms, cycle.gas_end_ms)
    ticks = AdviceRecord.objects.filter(stove=cycle.stove, time_ms__range=burn).aggregate(
        all=Count("time_ms"),
        in_mode=Count("time_ms", filter=Q(mode__in=modes_that_count(design))),
        in_charge=Count("time_ms", filter=Q(controller=design.controller(block.candidate))),
    )
    if ticks["in_mode"] <= NEARLY_ALL * ticks["all"]:
        return LeftOut.MODE
    return LeftOut.FAILOVER if ticks["in_charge"] <= NEARLY_ALL * ticks["all"] else None
