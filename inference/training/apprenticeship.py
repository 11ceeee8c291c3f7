"""The twin variant: learn in a twin of the plant, from a teacher, on the pupil's own mistakes.

This is DAgger around the paper's loss. The teacher steers the first lesson.
The network steers the later ones, so that it is corrected in the states that it really reaches.
"""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from inference.policy.card import Agreement, decision_period
from inference.policy.inputs import TwinRecord
from inference.training.experiences import Episode, Experiences
from inference.training.learner import Learner
from inference.training.practice import SCALING, Practice
from inference.training.replay import PrioritisedReplay
from inference.training.settings import Settings
from inference.twin import Twin

# A step's effect is over within a minute, and slips would spoil returns over several steps.
SETTINGS = Settings(
    steps=80_000, learning_rate=1e-3, learning_rate_decay=0.03, discount=0.9, n_step=1
)
LESSONS = 4
COPIES, SAMPLES = 96, 400  # in each lesson
STEP_OF_FLOW = 0.008  # one action, as a share of the gas flow at the usual opening
SMALLEST_STEP = 0.3  # % of travel; positioners ignore much less


class Apprenticeship:
    def __init__(self, twin: Twin, settings: Settings) -> None:
        site = twin.site
        paced = replace(site.battery, sample_seconds=decision_period(site))
        self.twin = replace(twin, site=replace(site, battery=paced))
        gain = np.mean([own.gas.gain(own.gas_valve.usual) for own in twin.profile.stoves.values()])
        step = max(round(float(STEP_OF_FLOW / gain), 1), SMALLEST_STEP)
        self.valve_step = min(step, site.limits.valve_step_max)
        self.learner = Learner(settings, len(TwinRecord._fields))
        self.episodes: list[Episode] = []

    def serve(self, progress: Callable[[float], object]) -> Agreement:
        """Take every lesson. Returns the agreement with the teacher on copies not yet seen."""
        settings = self.learner.settings
        for lesson in range(LESSONS):
            self.episodes += self._practise(lesson)
            experiences = Experiences.cut(self.episodes, SCALING, settings)
            replay = PrioritisedReplay(len(experiences), settings.priority_exponent)
            self.learner.learn(experiences, replay, max(1, settings.steps // LESSONS))
            progress((lesson + 1) / LESSONS)
        return self.learner.agreement(Experiences.cut(self._practise(LESSONS), SCALING, settings))

    def _practise(self, lesson: int) -> list[Episode]:
        seed = int(np.random.default_rng((self.learner.settings.seed, lesson)).integers(2**32))
        practice = Practice(self.twin, self.valve_step, COPIES, seed)
        return practice.play(SAMPLES, self.learner.q_values if lesson else None)
