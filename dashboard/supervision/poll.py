"""Whether the controllers agree about a stove now."""

from typing import Any, NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from dashboard.room.panel import StovePanel
from dashboard.supervision.words import AIR_WISH_LABELS, ARROWS, WISH_LABELS
from dashboard.words import Notice, Tone, controller_label
from stoveops.control.loop.orders import CONTROLLERS
from stoveops.process.advice import Valves
from stoveops.shifts.agreement import Wish, wish_of
from stoveops.speech import spoken


class Vote(NamedTuple):
    controller: str
    arrow: str
    wish: Any
    reason: str


class Poll(NamedTuple):
    verdict: Notice
    votes: list[Vote]


def poll_of(panel: StovePanel) -> Poll | None:
    """About the gas valve, unless a recommendation moves only the air. None unless it is live."""
    advice, offer = panel.finding.outcome.advice, panel.recommendation
    if not (panel.live and advice):
        return None
    valve = "air" if offer and offer.row.valves.gas is None else "gas"
    wishes = {
        name: _wish(panel, advice[name].target, valve) if advice[name].able else Wish.NONE
        for name in CONTROLLERS
        if name in advice
    }
    labels = AIR_WISH_LABELS if valve == "air" else WISH_LABELS
    votes = [
        Vote(controller_label(name), ARROWS[wish], labels[wish], spoken(advice[name].reason))
        for name, wish in wishes.items()
    ]
    able = {name: wish for name, wish in wishes.items() if wish is not Wish.NONE}
    if offer is None:
        return Poll(_among_themselves(list(able.values())), votes)
    able.pop(getattr(offer.row, "controller", ""), None)
    return Poll(_on_offer(_wish(panel, offer.row.valves, valve), list(able.values())), votes)


def _wish(panel: StovePanel, target: Valves, valve: str) -> Wish:
    wanted, position = getattr(target, valve), getattr(panel.finding.reading, f"{valve}_valve")
    if wanted is None:
        return Wish.HOLD
    return Wish.NONE if position is None else Wish(int(wish_of(np.array(wanted - position))))


def _on_offer(offered: Wish, others: list[Wish]) -> Notice:
    if not others or offered is Wish.NONE:
        return Notice(Tone.NORMAL, _("No second opinion"))
    opposed = sum({offered, wish} == {Wish.LESS, Wish.MORE} for wish in others)
    counts = {"agreeing": others.count(offered), "others": len(others), "opposed": opposed}
    if opposed:
        # One dissenter is everyday, and colour is for the abnormal.
        tone = Tone.WARNING if opposed > counts["agreeing"] else Tone.NORMAL
        said = _("Others that agree: %(agreeing)d of %(others)d. Opposed: %(opposed)d.")
        return Notice(tone, said % counts)
    return Notice(Tone.NORMAL, _("Others that agree: %(agreeing)d of %(others)d.") % counts)


def _among_themselves(wishes: list[Wish]) -> Notice:
    if len(wishes) < 2:
        return Notice(Tone.NORMAL, _("No second opinion"))
    agree = len(set(wishes)) == 1
    return Notice(Tone.NORMAL, _("The controllers agree") if agree else _("The controllers differ"))
