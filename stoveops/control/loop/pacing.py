"""Read the battery's plan from the loop's state, and try a demand before it is ordered."""

from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.process.advice import say
from stoveops.process.pacing import Demand, Plan, Verdict

NO_MODEL = say("No stored-heat model is in service. Commission the battery again to fit one.")


def plan_of(setup: Setup, state: State) -> Plan:
    """The plan as of the last sample. It costs nothing to ask."""
    return Plan(unavailable=NO_MODEL)


def what_if(setup: Setup, state: State, demand: Demand) -> Verdict:
    """Whether and when this demand could be met. `state` is left as it was."""
    return Verdict(False, NO_MODEL)
