"""While the database is away, the collector reads on and commands nothing."""

from contextlib import contextmanager

import pytest
from django.db import OperationalError

from stoveops import database
from stoveops.collector.backlog import Backlog
from stoveops.collector.contact import DATABASE_LOST
from stoveops.control.models import StoveControl
from stoveops.links.handshake import APP_HEARTBEAT
from stoveops.plant.readings import load_samples
from stoveops.process.samples import parse_samples, to_ms
from tests.collector.rig import collecting, wait_for_ticks
from tests.support.plc import PATIENT_TIMES
from tests.support.programs import wait_until


@pytest.fixture
def times():
    return PATIENT_TIMES


@pytest.fixture
def backlog(settings, tmp_path):
    settings.STOVEOPS_HOME = tmp_path
    return Backlog(tmp_path)


@contextmanager
def database_away():
    """For the collector alone, so that a test can still look. The drill kills the real server."""

    def refuse(*_):
        raise OperationalError("connection refused")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_run", refuse)
        yield


def wait_for_kept(backlog, battery, count):
    wait_until(lambda: len(backlog.oldest(battery.slug, count)) == count, "kept samples")
    bodies = backlog.oldest(battery.slug, count).values()
    return [each for body in bodies for each in parse_samples(body, battery.site)]


def check_stored(backlog, battery, samples):
    wait_until(lambda: not backlog.waiting(), "the backlog to empty")
    for sample in samples:
        [stored] = load_samples(battery, to_ms(sample.time), to_ms(sample.time))
        assert stored.readings == sample.readings


def test_readings_are_kept_and_nothing_is_written_until_a_person_says(backlog, rig):
    rig.start_idle_auto()
    with database_away():
        wait_for_kept(backlog, rig.battery, 1)
        beat, waiting = rig.call(rig.plc.image)[APP_HEARTBEAT], rig.issue()
        samples = wait_for_kept(backlog, rig.battery, 4)
        assert rig.call(rig.plc.image)[APP_HEARTBEAT] == beat
    ended = rig.outcome(waiting)
    assert (ended.status, ended.note, rig.plant.received) == ("refused", DATABASE_LOST, [])
    assert StoveControl.objects.get(stove=rig.stove).shed_reason == DATABASE_LOST
    check_stored(backlog, rig.battery, samples)
    rig.check_only_a_new_command_is_written()
    assert rig.cable.connections == 1


def test_a_collector_that_starts_without_the_database_reads_its_last_links(backlog, idle_rig):
    with collecting():
        wait_for_ticks(idle_rig.battery)
    with database_away(), collecting():
        samples = wait_for_kept(backlog, idle_rig.battery, 2)
    with collecting():
        check_stored(backlog, idle_rig.battery, samples)
