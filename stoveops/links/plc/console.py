"""What a trainer can type to the simulated PLC."""

import shlex

import msgspec

from stoveops.links.plc.program import Plc
from stoveops.process.errors import InputError
from stoveops.simulator.faults import Fault, FaultKind

HELP = f"""\
remote [STOVE ...]           turn the selector to remote (every stove unless some are named)
local [STOVE ...]            turn it to local
fault KIND [STOVE [SIGNAL]]  {", ".join(FaultKind)}
break TAG                    make one tag unreadable, such as S1.dome_temp
freeze                       keep answering with the present values
clear                        end every fault, broken tag and freeze
restart                      start as after a power cut"""


def obey(plc: Plc, line: str) -> str:
    """Carry out one typed line, and give the answer to show."""
    try:
        return _obey(plc, shlex.split(line))
    except ValueError as error:
        return str(error)


def _obey(plc: Plc, words: list[str]) -> str:
    match words:
        case ["remote", *stoves]:
            if not plc.arm(*_known(plc, stoves)):
                return "Refused: no heartbeat from StoveOps. Is writing enabled for the link?"
        case ["local", *stoves]:
            plc.remote.difference_update(_known(plc, stoves))
        case ["fault", *details] if 1 <= len(details) <= 3:
            named = dict(zip(("kind", "stove", "signal"), details, strict=False))
            plc.battery.inject(msgspec.convert(named, Fault))
        case ["break", tag]:
            if tag not in plc.image():
                raise InputError(f"There is no tag {tag}.")
            plc.broken.add(tag)
        case ["freeze"]:
            plc.freeze(True)
        case ["clear"]:
            plc.battery.clear()
            plc.broken.clear()
            plc.freeze(False)
        case ["restart"]:
            plc.restart()
        case _:
            return HELP
    return f"Done. In remote: {', '.join(sorted(plc.remote)) or 'no stove'}."


def _known(plc: Plc, stoves: list[str]) -> tuple[str, ...]:
    if unknown := set(stoves) - set(plc.stoves):
        raise InputError(f"Unknown stove {unknown.pop()}. This PLC has {', '.join(plc.stoves)}.")
    return tuple(stoves) or plc.stoves
