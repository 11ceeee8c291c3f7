"""The overview: from a POSTed sample to many viewers and to Chromium, and left open for a day.

Also how long the demo takes to start, and its memory.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import count
from statistics import median
from subprocess import PIPE
from typing import Any

import httpx
from playwright.sync_api import Browser, Page, sync_playwright
from websockets.sync.client import connect

from benchmarks.scale import usage
from tests.support.demo import log_in
from tests.support.installation import Installation
from tests.support.programs import find_program
from tests.support.shift import PASSWORD, Station, set_up, site_named, stretch

HISTORY_SECONDS = 4 * 3600
ROUNDS = 7
PATIENCE_MS = 180_000
VIEWERS = 50
SCREEN: Any = {"width": 1920, "height": 1080}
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
DRAWN = "() => document.getElementById('blast').data"
FOLLOW_FRAMES = """document.getElementById("live").addEventListener("frame", ({ detail }) => {
    window.run ??= { from: detail.trend.until, frames: 0 };
    Object.assign(run, { hours: (detail.trend.until - run.from) / 3600e3, frames: run.frames + 1 });
})"""
FASTEST_DEMO = 1000  # times real time
HOURS_OPEN, LOOKS = 24, 6
MENU_LINKS = "[...document.querySelectorAll('.pages a')].map((it) => it.href)"


def new_screen(browser: Browser) -> Page:
    page = browser.new_page(viewport=SCREEN)
    page.set_default_timeout(PATIENCE_MS)
    return page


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


def speeds(home: str, browser: Browser) -> None:
    site = Installation(home)
    site.run("init")
    tokens = set_up(site, [site_named("bench")])
    with site.serving() as url:
        station = Station(url, *tokens.popitem())
        station.post(stretch(datetime.now(UTC), HISTORY_SECONDS))
        page = new_screen(browser)
        station.open(page)
        in_chromium(station, page)
        cookie = "; ".join(f"{it['name']}={it['value']}" for it in page.context.cookies())
        page.close()
        for viewers in (1, VIEWERS):
            pushed, fetched = (how(station, cookie, viewers) for how in (pushed_ms, fetched_ms))
            print(
                f"Sample to the last of {viewers:2} viewers: {pushed:6.0f} ms; "
                f"rendered for each: {fetched:.0f} ms ({fetched / pushed:.1f}x)"
            )


def left_open(home: str, browser: Browser) -> None:
    """The demo's overview, never reloaded. The first look is the baseline of the others."""
    site = Installation(home, STOVEOPS_DEMO_PASSWORD=PASSWORD)
    with site.serving("demo", "--speed", FASTEST_DEMO) as url:
        page = new_screen(browser)
        log_in(page, url, "supervisor", PASSWORD)
        page.wait_for_function(DRAWN)
        page.evaluate(FOLLOW_FRAMES)
        tools = page.context.new_cdp_session(page)
        print("Simulated hours  Frames  Heap, MB  DOM nodes  Listeners")
        for look in range(1, LOOKS + 1):
            due = f"() => window.run?.hours >= {HOURS_OPEN * look / LOOKS}"
            page.wait_for_function(due, polling=200, timeout=0)
            tools.send("HeapProfiler.collectGarbage")
            heap_mb = tools.send("Runtime.getHeapUsage")["usedSize"] / 2**20
            dom, run = tools.send("Memory.getDOMCounters"), page.evaluate("run")
            print(
                f"{run['hours']:15.1f} {run['frames']:7} {heap_mb:9.1f} "
                f"{dom['nodes']:10} {dom['jsEventListeners']:10}"
            )


def demo_start(home: str, browser: Browser) -> None:
    """A first start, then the server's memory as each page in the menus is opened."""
    site, began = Installation(home, STOVEOPS_DEMO_PASSWORD=PASSWORD), time.perf_counter()
    with site.start("demo", "--port", 0, stdout=PIPE, text=True) as server:
        url = server.stdout.readline().split()[-1]
        httpx.get(url, trust_env=False, timeout=60)
        wall, cpu = time.perf_counter() - began, usage(server.pid)[0]
        print(f"The demo serves after {wall:.1f} s, with {cpu:.1f} s of CPU")
        page = new_screen(browser)
        log_in(page, url, "engineer", PASSWORD)
        page.wait_for_function(DRAWN)
        print(f"Peak memory with the overview open: {usage(server.pid)[1]:.0f} MB")
        for link in page.evaluate(MENU_LINKS):
            page.goto(link)
        print(f"After every page in the menus:      {usage(server.pid)[1]:.0f} MB")


def main() -> None:
    parts = {"speeds": speeds, "start": demo_start, "day": left_open}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
            parts[name](home, playwright.chromium.launch(executable_path=find_program("chromium")))


if __name__ == "__main__":
    main()
