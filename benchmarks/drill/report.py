"""Print what a drill found."""

from collections import defaultdict
from statistics import median

from benchmarks.drill.checks import CHECKS, RECOVERY_SECONDS, dead_workers_raise_the_stalled_alarm
from benchmarks.drill.evidence import Evidence, Fault

EXAMPLES = 3


def report(evidence: Evidence, slack: float, short: bool) -> bool:
    """True if every promise held. One that had no case to look at has not held."""
    if evidence.faults:
        _print_recovery(evidence.faults)
    if evidence.gave_up:
        print(f"GAVE UP  {evidence.gave_up}")
    held = not evidence.gave_up
    for name, check in CHECKS.items():
        if short and check is dead_workers_raise_the_stalled_alarm:  # it takes 15 s to come
            continue
        cases = list(check(evidence, slack))
        broken = [case for case, kept in cases if not kept]
        verdict = "BROKEN" if broken else "held" if cases else "UNTESTED"
        print(f"{verdict:8} {name.replace('_', ' ')}: {len(cases) - len(broken)} of {len(cases)}")
        for case in broken[:EXAMPLES]:
            print(f"         {case}")
        held &= verdict == "held"
    return held


def _print_recovery(faults: list[Fault]) -> None:
    kinds = defaultdict(list)
    for fault in faults:
        kinds[fault.kind].append({"start-up": fault.returned - fault.restarted, **fault.recovery})
    print(f"Seconds from a service's return: median and worst (limit {RECOVERY_SECONDS:g})")
    print(f"{'':28}{'start-up':>12}", *(f"{name:>12}" for name in faults[0].recovery))
    for kind, rows in sorted(kinds.items()):
        columns = zip(*(row.values() for row in rows), strict=True)
        print(f"{kind:24}{len(rows):3}", *(f"{median(c):6.1f}{max(c):6.1f}" for c in columns))
