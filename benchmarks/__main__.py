"""Run every benchmark that takes minutes, not hours, each in a process of its own."""

import subprocess
import sys

BENCHMARKS = [
    "live",
    "scale",
    "inference",
    "screens",
    "simulator",
    "twin",
    "sensors",
    "control --quick",
    "trials",
    "pacing --quick",
    "policy",
    "cases",
    "history",
    "interfaces",
    "collector",
    "access",
    "alarms",
]

failed = []
for name in BENCHMARKS:
    print(f"\n=== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", *f"benchmarks.{name}".split()]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
