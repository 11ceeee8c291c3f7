"""The overview, from a POSTed sample to many viewers and to Chromium's screen."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import count
from statistics import median

import httpx
from playwright.sync_api import Page, sync_playwright
from websockets.sync.client import connect

from tests.support.installation import Installation
from tests.support.programs import find_program
from tests.support.shift import Station, set_up, site_named, stretch

HISTORY_SECONDS = 4 * 3600
ROUNDS = 7
VIEWERS = 50
PAUSE_SECONDS = 0.6  # lets the server and the browser finish with the sample before
domes = count(1291)  # on from the history; each sample is known by its own when it arrives

# Gives the page's clock when the value is in the page, and when it is in the stove's chart.
WATCH = """(dome) => {
    const value = document.querySelector('[data-signal="dome_temp"] b');
    const when = (test) => new Promise((done, fail) => {
        const look = () => (test() ? done(Date.now()) : requestAnimationFrame(look));
        setTimeout(() => fail(new Error(`Never came true: ${test}`)), 20000);
        look();
    });
    window.watched = Promise.all([
        when(() => value.textContent === String(dome)),
        when(() => document.getElementById("trend-0").data[0].y.slice(-2).some(
            (y) => Math.round(y) === dome)),
    ]);
}"""
DRAWN = "document.getElementById('blast').data"


def median_ms(station: Station, arrived: Callable[[int], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        time.sleep(PAUSE_SECONDS)
        dome, began = next(domes), time.perf_counter()
        station.post_now(dome_temp=dome)
        arrived(dome)
        times.append(time.perf_counter() - began)
    return 1000 * median(times)


def pushed_ms(station: Station, cookie: str, viewers: int) -> float:
    address = f"{station.url.replace('http', 'ws')}/ws/batteries/{station.slug}/screen/"
    headers = {"Cookie": cookie, "Origin": station.url}
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(connect(address, additional_headers=headers, proxy=None))
            for _ in range(viewers)
        ]
        return median_ms(
            station, lambda dome: [next(f for f in it if f"<b>{dome}</b>" in f) for it in sockets]
        )


def fetched_ms(station: Station, cookie: str, viewers: int) -> float:
    """The baseline: each viewer has the page rendered for itself."""
    client = httpx.Client(headers={"Cookie": cookie}, trust_env=False, timeout=60)
    with client, ThreadPoolExecutor(4) as pool:
        return median_ms(station, lambda _: list(pool.map(client.get, [station.url] * viewers)))


def in_chromium(station: Station, page: Page) -> None:
    shown, drawn, loads = [], [], []
    page.wait_for_function(DRAWN)
    for _ in range(ROUNDS):
        time.sleep(PAUSE_SECONDS)
        page.evaluate(WATCH, dome := next(domes))
        began = 1000 * time.time()
        station.post_now(dome_temp=dome)
        value_at, chart_at = page.evaluate("window.watched")
        shown.append(value_at - began)
        drawn.append(chart_at - began)
    for _ in range(3):
        page.goto(station.url, wait_until="commit")
        loads.append(page.wait_for_function(f"{DRAWN} && performance.now()").json_value())
    print(f"Chromium, sample to value shown:  {median(shown):6.0f} ms")
    print(f"Chromium, sample to charts drawn: {median(drawn):6.0f} ms")
    print(f"Chromium, warm load with charts:  {median(loads):6.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        site = Installation(home)
        site.run("init")
        tokens = set_up(site, [site_named("bench")])
        with site.serving() as url, sync_playwright() as playwright:
            station = Station(url, *tokens.popitem())
            station.post(stretch(datetime.now(UTC), HISTORY_SECONDS))
            browser = playwright.chromium.launch(executable_path=find_program("chromium"))
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            station.open(page)
            in_chromium(station, page)
            cookie = "; ".join(f"{it['name']}={it['value']}" for it in page.context.cookies())
            browser.close()
            for viewers in (1, VIEWERS):
                pushed, fetched = (how(station, cookie, viewers) for how in (pushed_ms, fetched_ms))
                print(
                    f"Sample to the last of {viewers:2} viewers: {pushed:6.0f} ms; "
                    f"rendered for each: {fetched:.0f} ms ({fetched / pushed:.1f}x)"
                )


if __name__ == "__main__":
    main()
