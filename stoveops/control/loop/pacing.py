"""Read the battery's plan from the loop's state, and try a demand before it is ordered."""

from inference.heat.memory import HeatMemory
from inference.heat.verdict import judge
from stoveops.control.loop.setup import PACER, Setup
from stoveops.control.loop.state import State
from stoveops.process.advice import say
from stoveops.process.pacing import Demand, Plan, Verdict

NO_MODEL = say("No stored-heat model is in service. Commission the battery again to fit one.")
NO_READINGS = say("Stored heat will be estimated from the next readings.")


def plan_of(setup: Setup, state: State) -> Plan:
    """The plan as of the last sample. It costs nothing to ask."""
    if setup.pacer is None:
        return Plan(unavailable=NO_MODEL)
    return _memory(setup, state).plan or Plan(unavailable=NO_READINGS)


def what_if(setup: Setup, state: State, demand: Demand) -> Verdict:
    """Whether and when this demand could be met. `state` is left as it was."""
    if setup.pacer is None:
        return Verdict(False, NO_MODEL)
    memory = _memory(setup, state)
    if memory.plan is None:
        return Verdict(False, NO_READINGS)
    return judge(setup.pacer.battery, memory, demand)


def _memory(setup: Setup, state: State) -> HeatMemory:
    stamp, memory = state.memories.get(PACER, (None, None))
    return memory if memory and stamp == setup.stamps[PACER] else HeatMemory()
