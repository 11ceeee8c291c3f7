"""Readings wait on the collector's own disk, and reach the database once each."""

import logging
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection

from stoveops.collector import forwarding
from stoveops.collector.backlog import RESERVED_BYTES, Backlog
from stoveops.collector.forwarding import forward
from stoveops.plant.readings import END_OF_TIME_MS, load_samples
from tests.support.plant import sample

SQLITE_FULL = 2
START = datetime(2026, 3, 1, tzinfo=UTC)
SAMPLES = [sample(START + timedelta(seconds=3 * number)) for number in range(5)]


def kept(folder, samples, slug="test", **options):
    for each in samples:
        Backlog(folder, **options).keep(slug, each)
    return Backlog(folder, **options)


def stored(battery):
    return load_samples(battery, 0, END_OF_TIME_MS)


def test_a_commit_waits_for_the_disk(db):
    """On PostgreSQL by our own wish, whatever the server's default. The drill kills that server."""
    postgresql = "SELECT setting, source FROM pg_settings WHERE name = 'synchronous_commit'"
    on_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous" if on_sqlite else postgresql)
        assert cursor.fetchone() == ((SQLITE_FULL,) if on_sqlite else ("on", "client"))


def test_a_crash_while_forwarding_stores_nothing_twice(battery, tmp_path, monkeypatch):
    monkeypatch.setattr(forwarding, "BATCH_SAMPLES", 2)
    crashing = kept(tmp_path, SAMPLES)
    crashing.forget = lambda _: False
    forward(crashing)
    assert stored(battery) == SAMPLES[:2]

    assert [forward(Backlog(tmp_path)) for _ in range(4)] == [True, True, True, False]
    assert stored(battery) == SAMPLES


def test_a_refused_sample_is_logged_and_holds_up_no_other(battery, tmp_path, caplog):
    from_the_future = sample(datetime.now(UTC) + timedelta(days=1))
    backlog = kept(tmp_path, [SAMPLES[0], from_the_future, SAMPLES[1]])
    forward(backlog)
    assert (stored(battery), backlog.waiting()) == (SAMPLES[:2], [])
    assert "A kept sample is refused" in caplog.text


def test_samples_wait_for_a_battery_that_the_database_lacks(battery, tmp_path):
    backlog = kept(tmp_path, SAMPLES[:1], slug="restored-later")
    assert (forward(backlog), backlog.waiting()) == (False, ["restored-later"])


def test_a_full_backlog_keeps_its_oldest_and_says_so_once(tmp_path, caplog):
    backlog = Backlog(tmp_path, max_bytes=7 * 4096)
    for number in range(60):
        backlog.keep("test", sample(START + timedelta(seconds=number)))
    bodies = list(backlog.oldest("test", 60).values())
    assert 0 < len(bodies) < 60
    assert b"T00:00:00" in bodies[0]
    assert [it.levelno for it in caplog.records if "full" in it.message] == [logging.ERROR]


def test_reserved_room_takes_samples_without_growing_the_files(tmp_path):
    def sizes():
        return {file.name: file.stat().st_size for file in tmp_path.iterdir()}

    Backlog(tmp_path).reserve()
    before = sizes()
    assert len(kept(tmp_path, SAMPLES * 4).oldest("test", 99)) == 20
    assert sizes() == before
    assert sum(before.values()) > RESERVED_BYTES


@pytest.mark.parametrize("damage", [lambda _: b"not SQLite" * 99, lambda it: it[:4200]])
def test_a_damaged_file_is_set_aside_and_a_new_one_begun(tmp_path, damage):
    backlog = kept(tmp_path, SAMPLES[:1])
    backlog.path.write_bytes(damage(backlog.path.read_bytes()))
    backlog.keep("test", SAMPLES[1])
    assert len(backlog.oldest("test", 9)) == 1
    assert backlog.path.with_suffix(".damaged").exists()
