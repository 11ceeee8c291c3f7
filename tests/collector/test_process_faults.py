"""Collectors and Redis as real processes, which die, and a control loop that stops."""

from unittest.mock import Mock

import pytest
from redis import RedisError

from stoveops.collector.heartbeat import LOOP_STOPPED
from stoveops.collector.models import LinkState
from stoveops.collector.session import STOPPED
from stoveops.control import wakeup
from stoveops.control.tasks import tick
from stoveops.links.handshake import Result
from stoveops.plant.models import Reading
from tests.collector.rig import wait_for_ticks
from tests.support.plc import PATIENT_TIMES, Background, as_task
from tests.support.programs import free_port, redis_server, wait_until


def holder():
    return LinkState.objects.get().holder


@pytest.mark.parametrize("times", [PATIENT_TIMES], ids=["patient"])
def test_a_standby_waits_then_takes_over_from_a_collector_killed_in_mid_write(
    idle_rig, site, tmp_path
):
    rig, log = idle_rig, tmp_path / "standby.log"
    with site.start("collect", "--lease-seconds", 3) as first, log.open("w") as errors:
        wait_for_ticks(rig.battery)
        with site.start("collect", "--lease-seconds", 3, stderr=errors) as second:
            wait_until(lambda: "Standing by" in log.read_text(), "the standby")
            rig.start_idle_auto()
            assert rig.outcome(rig.issue()).status == "confirmed"
            assert (f"process {first.pid} " in holder(), rig.cable.connections) == (True, 1)

            rig.at_the_next_command(first.kill)
            assert rig.outcome(rig.issue(-0.5)).status == "unknown"
            assert f"process {second.pid} " in holder()
            rig.check_only_a_new_command_is_written()
    assert [each.result for each in rig.plant.received] == [Result.ACCEPTED] * 3
    assert (holder(), rig.link["problem"], second.returncode) == ("", str(STOPPED), 0)


@pytest.mark.one_database
def test_without_ticks_the_heartbeat_stops_and_nothing_is_written(rig, monkeypatch):
    rig.start_idle_auto()
    with monkeypatch.context() as patch:
        patch.setattr(tick, "apply_async", Mock(side_effect=RedisError))
        rig.wait_for_problem(LOOP_STOPPED)
        stored = Reading.objects.count()
        assert rig.outcome(rig.issue()).note == LOOP_STOPPED
        wait_until(lambda: not rig.plc.hears_heartbeat, "the PLC's watchdog")
        wait_until(lambda: Reading.objects.count() > stored, "more readings")
        assert rig.plant.received == []
    rig.check_only_a_new_command_is_written()


def test_a_wake_up_crosses_redis_and_survives_its_restart(settings):
    port, woken = free_port(), set()
    settings.EMBEDDED, settings.REDIS_URL = False, f"redis://127.0.0.1:{port}/0"
    with Background() as background, background.within(as_task(wakeup.listen(woken.add))):
        for battery_id in (7, 8):
            with redis_server(port):
                wait_until(lambda key=battery_id: wakeup.wake(key) or key in woken, "the word")
        wakeup.wake(9)
    assert woken == {7, 8}
