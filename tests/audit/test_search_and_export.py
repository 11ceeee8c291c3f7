import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.audit import exporting
from stoveops.audit import search
from stoveops.audit.log import record
from stoveops.audit.models import AuditEntry
from stoveops.plant.sites import save_site
from stoveops.process.advice import say
from tests.support.people import OTHER_SITE, logged_in, person

WORDS = ["Gas", "检修", "热风炉", '"a"b', "50%", "a_b", "NOT", "S1", "(x*"]


def exported(client, query=""):
    body = b"".join(client.get(f"/audit/?export=csv&{query}").streaming_content)
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))


def test_the_pages_of_any_search_hold_each_match_once(db, monkeypatch):
    monkeypatch.setattr(search, "RECENT", 4)
    monkeypatch.setattr(search, "SCANNED", 12)
    for n in range(1, 41):
        record("li", "mode", " ".join(word for i, word in enumerate(WORDS, 2) if n % i == 0))
    entries = AuditEntry.objects.all()

    @settings(max_examples=30)
    @given(st.lists(st.sampled_from([*WORDS, "gAS", "absent", "%", "_"]), max_size=2))
    def check(words):
        found, older = search.newest(entries, words, 3)
        while older:
            page, older = search.newest(entries.filter(pk__lt=older), words, 3)
            found += page
        assert found == [
            it for it in entries if all(w.lower() in it.summary.lower() for w in words)
        ]

    check()


def test_an_export_is_whole_and_its_text_stays_text(battery, monkeypatch):
    monkeypatch.setattr(exporting, "EXPORT_BATCH", 2)
    summaries = ["=1+1", 'a "comma", and\na line', "检修", "fourth"]
    for summary in summaries:
        record("li", "note", summary, battery="test", before=[1, "二"])
    rows = exported(logged_in(person("wu", "viewer")), "words=note")
    assert [row["summary"] for row in rows] == ["'=1+1", *summaries[1:]]
    assert json.loads(rows[0]["detail"]) == {"before": [1, "二"]}
    assert rows[0]["time"].endswith(("+01:00", "+02:00"))


@pytest.mark.parametrize(
    ("role", "seen"), [("viewer:test", {"test"}), ("viewer", {"test", "other", ""})]
)
def test_a_reader_finds_and_exports_only_their_batteries(battery, role, seen):
    save_site(OTHER_SITE, "tests")
    record("root", "user", "About no battery.")
    client = logged_in(person("wu", role))
    assert {line.entry.battery for line in client.get("/audit/").context["lines"]} == seen
    assert {row["battery"] for row in exported(client)} == seen
    assert exported(client, "words=absent") == []


def test_a_whole_number_in_a_summary_is_read_back_whole(battery):
    record("li", "trial", say("Trial {number} has ended.", number=3), battery="test")
    assert "Trial 3 has ended." in logged_in(person("wu", "viewer")).get("/audit/").text


@pytest.mark.parametrize("asked", ["REFRACT", "li", '"the refractory wall"', "wall li"])
def test_admin_searches_through_the_index_and_misses_nothing(admin_client, asked):
    wanted = record("li", "note", "Looked at the refractory wall.")
    record("wu", "note", "Nothing to report.")
    found = admin_client.get("/admin/audit/auditentry/", {"q": asked}).context["cl"].result_list
    assert list(found) == [wanted]
