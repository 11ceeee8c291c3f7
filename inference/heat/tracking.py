"""Keep the estimate of every stove's heat up with the plant."""

from inference.heat.battery import Battery
from inference.heat.following import OUTLET_SECONDS, Store, Stretch, share_of
from inference.heat.memory import Gathering, HeatMemory
from inference.heat.timetable import Timetable
from stoveops.process.advice import Burner
from stoveops.process.signals import Phase, Reading
from stoveops.process.trial import BLAST_SHORTFALL

NO_WIND = 0.15  # of the usual blast
FLOW_SECONDS, DAY_FLOW_SECONDS, GAS_SECONDS = 600.0, 6 * 3600.0, 120.0
# The margin is moved until the blast falls short for this share of the time.
SHORT_SHARE = 0.006
DEGREES_PER_SHORT_SHARE, MOST_MARGIN_STEP = 60.0, 3.0
EXTRA_MARGINS = (-8.0, 25.0)  # °C
# Where the dome stands in for the outlet, only losing the set point shows the gap between them.
GAP_SHRINK, SEEN_GAP_STEP = 0.15, 0.7  # share, and °C, after a blow that held with little in hand
SLOW_GAP_STEP, LEAST_GAP = 3.0, 20.0  # °C
LITTLE = 12.0  # °C over the margin


def phase_of(battery: Battery, reading: Reading) -> Phase | None:
    """A stove that is left on blast with the wind off gives no heat."""
    usual, flow = battery.model.blast_flow, reading.blast_flow
    if reading.phase is Phase.ON_BLAST and usual and flow is not None and flow < NO_WIND * usual:
        return Phase.BOTTLED
    return reading.phase


def gather(
    battery: Battery, memory: HeatMemory, readings: list[Reading], burners: dict[str, Burner]
) -> None:
    model, gathered = battery.model, memory.gathered
    alone = sum(each.phase is Phase.ON_BLAST for each in gathered.values()) == 1
    for reading in readings:
        name = reading.stove
        if (own := gathered.get(name)) is None:
            continue
        if name in burners:
            flows = battery.profiles[name].flows(burners[name])
            rate = flows and model.stoves[name].rate(*flows)
            own.add(rate, reading.dome_temp, reading.waste_gas_temp)
            if flows and rate and burners[name].seconds:
                known = memory.gas_by_rate.get(name, flows[0] / rate)
                weight = min(burners[name].seconds / GAS_SECONDS, 1.0)
                memory.gas_by_rate[name] = known + (flows[0] / rate - known) * weight
        elif alone and own.phase is Phase.ON_BLAST:
            flow = model.blast_flow and reading.blast_flow and reading.blast_flow / model.blast_flow
            own.add(None, reading.dome_temp, None, flow, reading.blast_temp, reading.outlet_temp)
        else:
            own.add(None, reading.dome_temp, reading.waste_gas_temp)


def catch_up(battery: Battery, memory: HeatMemory, now: float) -> None:
    """Pass what has been gathered through the model."""
    seconds, memory.followed = now - memory.followed, now
    phases = {name: own.phase for name, own in memory.gathered.items()}
    blowing = list(phases.values()).count(Phase.ON_BLAST)
    set_point = battery.set_point(memory.demand)
    for name, own in memory.gathered.items():
        stretch = own.stretch(seconds, memory.flow / max(blowing, 1))
        memory.gathered[name] = Gathering(own.phase)
        if name not in memory.stores:
            memory.stores[name] = battery.place(name, stretch, set_point)
        store = memory.stores[name]
        battery.followers[name].follow(store, stretch, set_point)
        if own.phase is Phase.ON_BLAST and blowing == 1:
            _note_blast(memory, store, stretch, set_point)
    if memory.timetable.queue:
        memory.timetable.advance(phases, seconds)
    elif blowing:
        _join_timetable(battery, memory, phases)


def _note_blast(memory: HeatMemory, store: Store, seen: Stretch, set_point: float | None) -> None:
    memory.flow += (seen.flow - memory.flow) * share_of(seen.seconds, FLOW_SECONDS)
    memory.day_flow += (seen.flow - memory.day_flow) * share_of(seen.seconds, DAY_FLOW_SECONDS)
    if seen.blast is None or store.blown < 2 * OUTLET_SECONDS:
        return
    if store.end > seen.blast + BLAST_SHORTFALL:  # the mixer is at work, at its own set point
        memory.mixed_to = seen.blast
    elif set_point and seen.blast < set_point - BLAST_SHORTFALL:
        memory.short += seen.seconds


def _join_timetable(battery: Battery, memory: HeatMemory, phases: dict[str, Phase]) -> None:
    order = battery.model.order
    blown = {n: memory.stores[n].blown for n, phase in phases.items() if phase is Phase.ON_BLAST}
    newest = min(blown, key=blown.__getitem__)
    after = order.index(newest) + 1
    queue = [*order[after:], *order[:after]]
    memory.timetable = Timetable(queue, blown[newest], lead=battery.model.lead)


def hand_over(battery: Battery, memory: HeatMemory, incoming: str) -> None:
    """Learn from the turn that has ended."""
    timetable, set_point = memory.timetable, battery.set_point(memory.demand)
    if not timetable.queue or incoming == (outgoing := timetable.queue[-1]):
        return
    if memory.stores[incoming].blown:
        return  # it has not been fired since, so its phase has only flickered
    store = memory.stores.get(outgoing)
    paced = store and store.checked and outgoing not in memory.strained
    if store and paced and set_point and store.end < set_point + battery.margin(memory) + LITTLE:
        _learn_margin(battery, memory, store, set_point)
    memory.short = 0.0
    timetable.hand_to(battery.model, incoming)


def _narrow_gap(store: Store, seen_gaps: list[float]) -> None:
    """Take the outlet to be nearer the dome, until a blow shows that it is not."""
    step = SEEN_GAP_STEP
    if not store.gap_seen:
        step = GAP_SHRINK * max(store.dome_gap, LEAST_GAP)
        if seen_gaps:  # stoves of one battery are much alike
            step = min(max(store.dome_gap - max(seen_gaps), SLOW_GAP_STEP), 2 * step)
    store.dome_gap, store.bias, store.end = (
        store.dome_gap - step,
        store.bias + step,
        store.end + step,
    )
    store.miss = None if store.miss is None else store.miss + step


def _learn_margin(battery: Battery, memory: HeatMemory, store: Store, set_point: float) -> None:
    model = battery.model
    if model.mixer and not model.outlet_measured and store.end >= set_point:
        _narrow_gap(store, [each.dome_gap for each in memory.stores.values() if each.gap_seen])
        if not store.gap_seen:
            return
    too_often = memory.short / max(memory.timetable.blown, 1.0) - SHORT_SHARE
    extra = memory.extra_margin + min(DEGREES_PER_SHORT_SHARE * too_often, MOST_MARGIN_STEP)
    memory.extra_margin = min(max(extra, EXTRA_MARGINS[0], -model.margin - 2), EXTRA_MARGINS[1])
