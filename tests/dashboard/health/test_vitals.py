from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags
from prometheus_client.parser import text_string_to_metric_families

from stoveops.access.models import Grant
from stoveops.access.tokens import issue_token
from stoveops.collector.models import LinkState
from stoveops.control.intake import receive
from stoveops.plant.ingest import store_samples
from stoveops.plant.sites import save_site
from stoveops.upkeep import presence
from stoveops.upkeep.models import Backup
from tests.support.plant import SITE_FILE
from tests.support.shift import sample_at, site_named
from tests.support.steady import START

LINK = '[link]\nprotocol = "simulated"\ndesign = "demo"\n'


@pytest.fixture
def at(monkeypatch):
    def move_to(seconds):
        now = START + timedelta(seconds=seconds)
        monkeypatch.setattr(timezone, "now", lambda: now)
        return now

    return move_to


@pytest.fixture
def scrape(client, battery):
    headers = {"Authorization": f"Bearer {issue_token(battery, 'p', 'tests', read_only=True)}"}

    def scrape():
        families = text_string_to_metric_families(client.get("/metrics", headers=headers).text)
        return {
            ":".join([sample.name.removeprefix("stoveops_"), *sample.labels.values()]): sample.value
            for family in families
            for sample in family.samples
        }

    return scrape


@pytest.fixture
def words(client, operator):
    client.force_login(operator)
    return lambda: " ".join(strip_tags(client.get("/health/live/").text).split())


def test_metrics_need_a_token_and_healthz_says_nothing_of_the_plant(client, battery, engineer):
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.get("/health/").status_code == 302
    client.force_login(engineer)
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 401


def test_a_stalled_tick_and_a_silent_feed_show_in_both_places(battery, scrape, words, at):
    save_site(site_named("other"), "tests")
    assert "tick_age_seconds:test" not in scrape()
    Backup.objects.create(taken_at=at(0), size=1)
    receive(battery, [sample_at(at(0))])
    at(2)
    figures = scrape()
    assert (figures["tick_age_seconds:test"], figures["readings_fresh:test"]) == (2, 1)
    assert 0 <= figures["tick_latency_seconds:test"] < 60
    assert not any("other" in name for name in figures)
    assert "not working" not in words()

    store_samples(battery, [sample_at(at(30))])
    assert (scrape()["tick_age_seconds:test"], scrape()["reading_age_seconds:test"]) == (30, 0)
    assert "Stalled 30 s ago" in words()
    at(3 * 86_400)
    assert scrape()["readings_fresh:test"] == 0
    assert "Stale" in words()
    assert "Backup Warning" in words()


def test_a_link_is_up_only_while_a_collector_reads_it(battery, scrape, words, at):
    assert "link_up:test" not in scrape()
    save_site(SITE_FILE + LINK, "tests")
    LinkState.objects.create(battery=battery, polled_at=at(0))
    assert scrape()["link_up:test"] == 1
    at(60)
    assert scrape()["link_up:test"] == 0
    assert "No collector is reading this link." in words()


def test_queues_and_workers_are_read_from_redis(scrape, words, settings, redis_url):
    settings.EMBEDDED, settings.REDIS_URL = False, redis_url
    presence.redis_client().lpush("control", *"tasks")
    with presence.present("control"):
        figures = scrape()
        assert (figures["queue_depth:control"], figures["queue_depth:batch"]) == (5, 0)
        assert (figures["processes:control"], figures["processes:batch"]) == (1, 0)
        assert "Control workers Warning Running: 1. Tasks waiting: 5." in words()
        assert "Start `stoveops worker batch`" in words()
    assert scrape()["processes:control"] == 0


def test_the_page_shows_only_a_persons_batteries_in_a_fixed_number_of_queries(
    client, battery, words, django_user_model, django_assert_num_queries
):
    with CaptureQueriesContext(connection) as first:
        words()
    for number in range(3):
        save_site(site_named(f"b{number}").replace("Test furnace", "Elsewhere") + LINK, "tests")
    with django_assert_num_queries(len(first)):
        assert "Elsewhere" in words()
    user = django_user_model.objects.create_user("local")
    Grant.objects.create(user=user, role="operator", battery=battery)
    client.force_login(user)
    assert "Test furnace" in words()
    assert "Elsewhere" not in words()
