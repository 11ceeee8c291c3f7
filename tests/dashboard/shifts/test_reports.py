import csv
import io
import re
from datetime import UTC, datetime
from html import unescape

import numpy as np
import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from stoveops.audit.models import AuditEntry
from stoveops.shifts import logbook
from stoveops.shifts.models import Rota
from tests.support.history import store_history
from tests.support.steady import steady_history
from tests.support.worked import at, utc, words

REPORTS = "/batteries/test/reports/"
DAY = {"first": "2026-03-14", "last": "2026-03-14"}


@pytest.fixture(autouse=True)
def _logged_in(client, battery, operator):
    client.force_login(operator)


def exported(client, **query):
    response = client.get(f"{REPORTS}export/", DAY | {"rows": "shifts", "format": "csv"} | query)
    return b"".join(response.streaming_content)


def test_a_site_with_only_imported_history_opens_on_its_last_shift(client, battery, clock):
    store_history(battery, steady_history(13))
    clock.ms = at(48)
    page = words(client.get("/reports/"))
    assert "Shift report 2026-03-14 · Early" in page and "The present shift has no readings" in page
    assert "Gas per unit of blast heat 393.2 Nm³/GJ" in page
    assert "Gas burnt Nm³ 864,000 " in page and "Lowest blast temperature °C 1149.0 " in page
    assert "Go to the last shift with readings" in words(client.get("/reports/?shift="))


def test_a_breach_is_listed_with_the_way_to_its_trend(client, battery):
    history = steady_history(7)
    history["S2"].signals["gas_pressure"][5 * 120 + 1] = 1.5
    store_history(battery, history)
    response = client.get(REPORTS)
    assert "06:00 Gas pressure 1 1.50 kPa 2.00 kPa" in words(response)
    link = unescape(re.search(r'href="(/trends/[^"]*start=[^"]*)"', response.text)[1])
    assert "signal=gas_pressure" in link and client.get(link).status_code == 200


def test_a_gap_breaks_the_line_and_marks_the_figures_that_rest_on_it(client, battery):
    history = steady_history(12)
    for own in history.values():
        own.signals["blast_temp"][7 * 120 : 8 * 120] = np.nan
    store_history(battery, history)
    response = client.get(REPORTS)
    assert re.search(r'<path d="(M[^"]*)"/></svg>\s*</svg>', response.text)[1].count("M") == 2
    assert "Mean blast temperature 1150.0* °C" in words(response)
    assert "Gas burnt Nm³ 756,000 2" in words(response), "gas does not rest on it"


def test_the_long_day_has_all_its_hours_on_the_page_and_in_the_file(
    client, battery, clock, operator
):
    store_history(battery, steady_history(26, start=datetime(2026, 10, 24, 4, tzinfo=UTC)))
    clock.ms = utc(2026, 10, 26)
    client.force_login(operator)
    page = words(client.get(f"{REPORTS}?day=2026-10-24&shift=0"))
    assert "Gas burnt Nm³ 2,700,000 864,000 864,000 972,000 " in page
    assert "02:00 CEST 02:00 CET" in words(client.get(f"{REPORTS}?day=2026-10-24&shift=3"))
    text = exported(client, first="2026-10-24", last="2026-10-24").decode()
    night = [row for row in csv.DictReader(io.StringIO(text)) if row["shift"] == "Night"]
    assert [row["stove"] for row in night] == ["", "S1", "S2", "S3"]
    assert [night[0][name] for name in ("start", "end", "gas_nm3", "coverage_percent")] == [
        "2026-10-24T22:00:00+02:00",
        "2026-10-25T06:00:00+01:00",
        "972000",
        "100",
    ]


def test_exports_keep_text_as_text_and_leave_the_unknown_empty(client, battery):
    Rota.objects.create(battery=battery, shifts="06:00 @SUM(A1)")
    store_history(battery, steady_history(12))
    assert "'@SUM(A1)" in exported(client).decode()
    book = exported(client, format="xlsx", rows="days", last="2026-03-20")
    headings, *rows = openpyxl.load_workbook(io.BytesIO(book)).active.values
    whole = dict(zip(headings, rows[0], strict=True))
    assert (len(rows), whole["gas_nm3"], whole["forecast_error_c"]) == (4, 756_000, None)
    assert exported(client, first="2027-01-01", last="2027-01-02").count(b"\n") == 1


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("?day=yesterday", "no such day"),
        ("?day=0001-01-01", "no such day"),
        ("?shift=-1", "no such day"),
        ("?day=2027-01-01", "has not begun"),
        ("export/?first=2026-01-02&last=2026-01-01&rows=days&format=csv", "before the first"),
        ("export/?first=2024-01-01&last=2026-01-01&rows=days&format=csv", "at most 366 days"),
        ("export/?format=pdf", "valid choice"),
    ],
)
def test_a_wrong_address_is_explained(client, query, said):
    assert said in words(client.get(REPORTS + query), 400)


def test_an_engineer_sets_the_shift_times(client, battery, engineer):
    def save(shifts):
        return client.post("/admin/shifts/rota/add/", {"battery": battery.pk, "shifts": shifts})

    save("08:00 Day\n20:00 Night")
    assert not Rota.objects.exists(), "an operator may not"
    client.force_login(engineer)
    assert "/admin/shifts/rota/" in client.get("/handover/").text
    assert "must be a start time" in words(save("8 Day"))
    assert save("08:00 白班\n20:00 夜班").status_code == 302
    assert "already has a rota" in words(save("07:00 Day"))
    assert "白班 Test furnace, 2026-03-14 08:00 – 2026-03-14 20:00" in words(
        client.get("/reports/")
    )
    assert AuditEntry.objects.get(action="rota").user == "engineer"


def test_queries_do_not_grow_with_the_log(client, battery, operator):
    def queries(notes):
        for number in notes:
            logbook.correct(logbook.add_note(battery, operator, "A", number), operator, "B", "")
        with CaptureQueriesContext(connection) as captured:
            for path in ("/handover/", "/reports/", "/batteries/test/handover/search/"):
                assert "Corrected by" in client.get(path).text
        return len(captured)

    assert queries(range(1)) >= queries(range(1, 6))
