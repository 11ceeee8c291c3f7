"""What people are told that each controller is called."""

from stoveops.process.advice import Phrase, say

CONTROLLER_NAMES = {
    "expert": say("Expert"),
    "rl": say("RL"),
    "cbr": say("CBR"),
    "optimizer": say("Optimizer"),
    "guard": say("Limit guard"),
}


def controller_name(name: str) -> Phrase | str:
    return CONTROLLER_NAMES.get(name, name)
