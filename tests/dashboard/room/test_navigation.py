import re

import pytest

from stoveops.plant.sites import save_site
from tests.support.shift import site_named


@pytest.fixture
def two(room):
    save_site(site_named("west").replace("Test furnace", "West furnace"), "tests")
    return room


def links(html, label):
    menu = html.split(f'aria-label="{label}">')[1].split("</nav>")[0]
    return {name: url for url, name in re.findall(r'<a href="(.*?)".*?>(.*?)</a>', menu)}


def test_links_keep_to_the_battery_on_the_page(two):
    found = links(two.html("/alarms/west/history/"), "Main")
    assert (found["Overview"], found["History"]) == ("/batteries/west/", "/history/west/")


def test_a_page_about_no_battery_keeps_to_the_last_one_looked_at(two):
    two.client.cookies["stoveops_battery"] = "west"
    assert links(two.html("/alarms/"), "Main")["Overview"] == "/batteries/west/"
    assert "<h1>West furnace</h1>" in two.html("/")
    two.client.cookies["stoveops_battery"] = "since-removed"
    assert "<h1>Test furnace</h1>" in two.html("/")


@pytest.mark.parametrize(
    ("page", "for_west"),
    [
        ("/alarms/test/report/", "/alarms/west/report/"),
        ("/batteries/test/stoves/S1/", "/batteries/west/"),
    ],
)
def test_the_picker_leads_to_the_same_page_of_another_battery_or_the_nearest(two, page, for_west):
    assert links(two.html(page), "Batteries")["West furnace"] == for_west


@pytest.mark.parametrize("asked", ["zh-CN", "zh", "zh-Hans", "fr, zh-Hans-CN;q=0.9, en;q=0.8"])
def test_the_language_follows_the_browser_until_one_is_picked(client, db, asked):
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = asked
    assert '<html lang="zh-hans"' in client.get("/accounts/login/").text
    picked = {"language": "en", "next": "/accounts/login/"}
    assert '<html lang="en"' in client.post("/language/", picked, follow=True).text


def test_a_browser_finds_the_icon_without_a_login(client):
    assert client.get("/favicon.ico").url == "/static/images/mark.svg"


@pytest.mark.parametrize("part", ["trends", "pacing", "history", "forecasts", "commissioning"])
def test_an_address_with_no_battery_leads_to_the_last_one_looked_at(two, part):
    two.client.cookies["stoveops_battery"] = "west"
    assert two.client.get(f"/{part}/").url.startswith(f"/{part}/west/")
