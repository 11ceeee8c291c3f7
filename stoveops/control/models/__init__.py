from stoveops.control.models.command import Command, LinkStatus
from stoveops.control.models.decision import Decision, Recommendation
from stoveops.control.models.loop import AdviceRecord, ControlLoop, StoveControl

__all__ = [
    "AdviceRecord",
    "Command",
    "ControlLoop",
    "Decision",
    "LinkStatus",
    "Recommendation",
    "StoveControl",
]
