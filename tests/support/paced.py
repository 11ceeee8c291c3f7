"""The demo's plant under pacing, on the models that ship with it, sampled slowly for speed."""

from functools import cache

from stoveops.control.loop.orders import Orders
from stoveops.control.loop.pacing import plan_of, what_if
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.demo import learned
from stoveops.process.pacing import Demand
from stoveops.process.trial import run_trial
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO

DESIGN = DEMO.with_site(sample_seconds=10)
shipped = cache(learned.load)


class Paced:
    """S1 hands the blast to S2, the weak stove, five minutes after the start."""

    def __init__(self, design=DESIGN, heat=None, **orders):
        self.plant, self.state = SimulatedBattery(design, seed=7, ahead=35 * 60), State()
        self.setup = Setup(design.site, shipped().profile, heat=heat or shipped().heat)
        self.orders, self.demand = Orders(**{"main": "optimizer"} | orders), Demand()

    @property
    def plan(self):
        return plan_of(self.setup, self.state)

    def what_if(self, **demand):
        return what_if(self.setup, self.state, Demand(**demand))

    def gas(self, stove):
        """As its meter shows it, without the noise."""
        own = self.plant.stoves[stove]
        return own.gas_flow * own.build.gas_meter

    def run(self, minutes, watch=lambda: None):
        def decide(sample):
            orders = dict.fromkeys(self.plant.stoves, self.orders)
            self.outcomes = advance(self.setup, self.state, sample, orders, demand=self.demand)
            watch()
            return {stove: outcome.write for stove, outcome in self.outcomes.items()}

        self.score = run_trial(self.plant, decide, minutes / 60)
        return self
