"""The drill's short form: two web servers, two workers, a collector, Redis and PostgreSQL."""

import subprocess
import sys

from tests.support.installation import CHECKOUT
from tests.support.programs import find_program, running

# Other tests share the machine. The long drill holds recovery to its limit, with no slack.
SHORT = ["--short", "--period", 0.5, "--fed", 1, "--slack", 10]


def test_every_promise_holds_while_each_service_is_killed():
    for program in ("initdb", "redis-server"):
        find_program(program)
    command = [sys.executable, "-m", "benchmarks.drill", *SHORT]
    with running(command, cwd=CHECKOUT, stdout=subprocess.PIPE, text=True) as drill:
        report, _ = drill.communicate()
    assert drill.returncode == 0, report
