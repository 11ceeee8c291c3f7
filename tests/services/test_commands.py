"""The commands from outside: exit codes, the two output streams, and no tracebacks."""

import json
import shutil
import socket
import subprocess
from datetime import timedelta

import msgspec
import pytest

from stoveops.process.advice import Valves
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from tests.support.demo import commission_as_demo
from tests.support.installation import Installation


@pytest.fixture(scope="module")
def site(tmp_path_factory, new_home):
    site = Installation(shutil.copytree(new_home, tmp_path_factory.mktemp("site") / "home"))
    commission_as_demo(site)
    return site


def assert_fails(result, cause):
    assert result.returncode != 0
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


def test_init_keeps_the_key_private_and_is_safe_to_repeat(site):
    key_file = site.home / "secret_key"
    key = key_file.read_text()
    site.run("init")
    assert key_file.read_text() == key
    assert key_file.stat().st_mode & 0o077 == 0


def test_the_migrations_match_the_models(site):
    assert "No changes" in site.run("makemigrations", "--check", "--dry-run")


def test_a_failure_names_its_cause(site, tmp_path):
    assert_fails(Installation(tmp_path).attempt("serve"), "Run `stoveops init`")
    assert_fails(site.attempt("load_site", tmp_path / "absent.toml"), "absent.toml")
    assert_fails(site.attempt("create_token", "--battery", "typo"), "Batteries: demo")
    assert_fails(site.attempt("advise", "--battery", "demo", stdin="\n{oops"), "Line 2")
    assert_fails(Installation(tmp_path, DATABASE_URL="db/stove").attempt("init"), "DATABASE_URL")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_fails(site.attempt("serve", "--port", taken.getsockname()[1]), "already in use")


def test_advise_closes_the_loop_line_by_line_and_stores_nothing(site):
    plant = SimulatedBattery(DEMO, seed=9)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    answers = []
    with site.start("advise", "--battery", "demo", **pipes) as process:

        def ask(sample):
            process.stdin.write(msgspec.json.encode(sample) + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())["stoves"]

        for number in range(3_600):  # three hours: each stove burns and blows
            if number == 1_800:
                plant.inject(Fault(FaultKind.DEAD))
            answers.append(ask(sample := plant.step()))
            for stove, answer in answers[-1].items():
                plant.move(stove, Valves(answer["gas_valve"], answer["air_valve"]))
        sample.time -= timedelta(minutes=1)
        assert {answer["gas_valve"] for answer in ask(sample).values()} == {None}

    def moved(part):
        return [it for answer in part for it in answer.values() if it["gas_valve"]]

    assert {it["controller"] for it in moved(answers[:1_800])} == {"expert"}
    after = moved(answers[1_900:])
    assert after and all(
        "gas_flow" in it["suspect"] for it in after if it["controller"] != "expert"
    )
    assert sum(it["controller"] == "expert" for it in after) < len(after) / 10
    forecasts = [it["forecast"] for answer in answers for it in answer.values() if it["forecast"]]
    assert 3 <= len(forecasts) <= 4
    assert forecasts[-1]["step_seconds"] == 60
    assert site.run("export_history", "--battery", "demo").count("\n") == 0
