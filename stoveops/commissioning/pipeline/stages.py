"""The stages of commissioning, in order."""

import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
from msgspec import Struct

from casebase.dome.controller import CaseController
from casebase.dome.library import MoveLibrary
from casebase.seeds import Seeds, find_seeds
from inference.controllers.rl import RLController
from inference.heat.fit import fit_heat
from inference.heat.model import HeatModel
from inference.policy.card import PolicyCard
from inference.policy.runtime import Policy
from inference.profile import Profile, fit_profile
from inference.seeking import rehearse
from inference.sensing.replay import trusted_history
from inference.training.extra import load_trainer
from inference.twin import Twin, fit_twin
from stoveops.commissioning.pipeline import evidence, survey
from stoveops.commissioning.pipeline.scoreboard import Arena
from stoveops.commissioning.report import Cases, Report
from stoveops.process.advice import Controller, Phrase, say
from stoveops.process.history import History, StoveHistory
from stoveops.process.site import Site


class Stage(StrEnum):
    CHECK = str(say("Checking the history"))
    FIT = str(say("Fitting soft meters and the twin"))
    CASES = str(say("Finding cases"))
    TRAIN = str(say("Training the policy"))
    SCORE = str(say("Scoring the controllers"))


# The share of the whole that is done when each stage starts and ends, by their usual times.
SHARES = {
    Stage.CHECK: (0.0, 0.08),
    Stage.FIT: (0.08, 0.15),
    Stage.CASES: (0.15, 0.17),
    Stage.TRAIN: (0.17, 0.6),
    Stage.SCORE: (0.6, 1.0),
}
WITHOUT_TRAINING = str(say("Or commission without the rl policy (--no-policy)."))
Progress = Callable[[str, float], object]  # the stage, and the share of the whole that is done


class Effort(Struct, frozen=True):
    policy: bool = True  # False needs no training extra, and gives no rl controller
    steps: int | None = None  # of training; None is the policy's whole schedule
    seed: int = 0
    runs: int = 3  # on the twin, for each controller
    hours: float = 3.0  # of each run


class Commissioned(Struct, frozen=True):
    profile: Profile
    twin: Twin
    policy_card: PolicyCard | None
    policy_onnx: bytes
    seeds: Seeds
    report: Report
    heat: HeatModel | None = None


def commission(
    site: Site,
    history: History,
    effort: Effort | None = None,
    progress: Progress = lambda stage, share: None,
) -> Commissioned:
    """Raises InputError, naming the cause, when the history is too short or too poor."""
    started, effort = time.monotonic(), effort or Effort()
    nothing = StoveHistory.from_table(np.empty(0))
    history = {name: history.get(name, nothing) for name in site.battery.stoves}

    def begin(stage: Stage) -> Callable[[float], object]:
        start, end = SHARES[stage]
        progress(stage, start)
        return lambda share: progress(stage, start + share * (end - start))

    report_share = begin(Stage.CHECK)
    survey.refuse_if_too_poor(site, history)
    train = load_trainer(otherwise=WITHOUT_TRAINING) if effort.policy else None
    trusted = trusted_history(site, fit_profile(site, history), history, report_share)
    survey.refuse_if_too_poor(site, trusted)

    begin(Stage.FIT)
    profile = rehearse(site, fit_profile(site, trusted), trusted)
    twin = fit_twin(site, profile, trusted)
    fitted = fit_heat(site, profile, trusted)
    heat = fitted if isinstance(fitted, HeatModel) else None

    begin(Stage.CASES)
    seeds = find_seeds(site, history)  # they screen their own cycles, and say why
    cases = evidence.cases_found(site, seeds)
    findings = [*survey.findings(site, history, trusted, profile), *_shortfalls(twin, cases)]
    findings += evidence.heat_findings(site, fitted)

    policy = None
    if train:
        settings = {"steps": effort.steps, "seed": effort.seed, "progress": begin(Stage.TRAIN)}
        policy = train(site, profile, trusted, twin=twin, **settings)

    arena = Arena(twin, profile, partial(_learned, policy, seeds), effort.runs, effort.hours)
    scoreboard = arena.scoreboard(begin(Stage.SCORE))
    times = [record.time[[0, -1]] for record in history.values() if len(record)]
    report = Report(
        first_ms=round(1000 * np.min(times)),
        last_ms=round(1000 * np.max(times)),
        coverage=survey.coverage_of(site, history),
        findings=findings,
        fits=evidence.stove_fits(site, profile, trusted),
        twin_grade=twin.quality.grade,
        twin_explained=twin.quality.explained,
        agreement=policy.card.agreement if policy else None,
        cases=cases,
        heat=evidence.heat_fit(heat) if heat else None,
        trial_hours=effort.runs * effort.hours,
        scoreboard=scoreboard,
        seconds=time.monotonic() - started,
    )
    card, onnx = (policy.card, policy.onnx) if policy else (None, b"")
    return Commissioned(profile, twin, card, onnx, seeds, report, heat)


def _learned(policy: Policy | None, seeds: Seeds, site: Site) -> list[Controller[Any]]:
    controllers: list[Controller[Any]] = [RLController(site, policy)] if policy else []
    if seeds.moves:
        controllers.append(CaseController(site, MoveLibrary(dict(enumerate(seeds.moves)))))
    return controllers


def _shortfalls(twin: Twin, cases: Cases) -> Iterator[Phrase]:
    if twin.quality.grade == "poor":
        yield say(
            "The dome's answer to the air/gas ratio hardly shows in this history, so the twin and "
            "the scoreboard are guesses. Run the controllers in shadow or advisory first."
        )
    if not cases.blast:
        yield say("No cycle gave a blast case, so there will be no blast forecast.")
    if not cases.dome:
        yield say("No valve move gave a dome case, so there will be no cbr controller.")
