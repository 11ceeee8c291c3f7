import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from stoveops.plant.sites import save_site
from stoveops.simulator.designs import DEMO
from tests.support.plant import SITE_FILE

STOVE = "/batteries/test/stoves/S1/"
PAGES = ["/", "/batteries/test/", STOVE, "/audit/"]


@pytest.mark.parametrize("role", ["operator", "supervisor", "engineer"])
def test_every_role_reads_every_page_but_is_shown_only_its_own_controls(room, role, request):
    room.client.force_login(request.getfixturevalue(role))
    room.recommend()
    pages = {path: room.html(path) for path in PAGES}
    assert (">Approve<" in pages["/"]) == (role == "supervisor")
    assert ("Waiting for a supervisor" in pages["/"]) == (role != "supervisor")
    assert (">Shadow<" in pages[STOVE]) == (role == "supervisor")
    assert ('href="/admin/"' in pages["/"]) == (role == "engineer")


@pytest.mark.parametrize("path", [*PAGES, "/batteries/test/trend/"])
def test_a_stranger_is_sent_to_log_in(battery, client, path):
    assert client.get(path).url.startswith("/accounts/login/")


def test_with_no_battery_the_overview_says_how_to_add_one(client, operator):
    client.force_login(operator)
    assert "load_site" in client.get("/").text


@pytest.mark.parametrize("path", ["/", STOVE])
def test_with_no_readings_nothing_looks_normal(room, path):
    text = room.text(path)
    assert "No live readings yet" in text
    assert "Normal" not in text


def test_a_page_comes_with_its_values_units_and_the_plants_time(room):
    room.feed()
    text = room.text()
    assert "Dome 1290 °C" in text
    assert "Hot blast from S3 Blast 1180 °C" in text
    assert "Live 2026-03-14 09:02:00 CET" in text
    assert text.count("Normal") == 3


def test_only_a_simulated_battery_is_marked_so(room):
    save_site(f'{DEMO.site_text}\n[link]\nprotocol = "simulated"\ndesign = "demo"', "tests")
    assert "SIMULATION" in room.html("/batteries/demo/")
    assert "SIMULATION" in room.html("/batteries/demo/stoves/S1/")
    assert "SIMULATION" not in room.html("/batteries/test/")


@pytest.mark.parametrize("stoves", [("1# 炉", "2# 炉"), ("A", "B", "C", "D")])
def test_two_to_four_stoves_of_any_name(client, operator, stoves):
    listed = str(list(stoves)).replace("'", '"')
    save_site(SITE_FILE.replace('["S1", "S2", "S3"]', listed), "tests")
    client.force_login(operator)
    html = client.get("/").text
    assert html.count("<article") == len(stoves)
    first_stove = html.split('<h2><a href="')[1].split('"')[0]
    assert f'data-stove="{stoves[0]}"' in client.get(first_stove).text


def test_a_batterys_name_stays_text(room):
    save_site(SITE_FILE.replace("Test furnace", "</script><b>No. 2"), "tests")
    assert "<b>No. 2" not in room.html()


@pytest.mark.parametrize(
    "path", ["/batteries/none/", "/batteries/test/stoves/S9/", f"{STOVE}?minutes=7", "/none/"]
)
def test_what_does_not_exist_is_not_found(room, path):
    response = room.client.get(path)
    assert response.status_code == 404
    assert "Page not found" in response.text


def test_an_address_cannot_ask_for_a_supervisors_buttons(room):
    room.recommend()
    assert ">Approve<" not in room.html(f"{STOVE}?supervises=1")


def test_a_page_is_never_cached_and_takes_few_queries(room):
    room.feed()
    with CaptureQueriesContext(connection) as queries:
        response = room.client.get("/")
    assert "no-store" in response["Cache-Control"]
    assert len(queries) <= 20
