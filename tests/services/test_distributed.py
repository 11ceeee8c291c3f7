"""PostgreSQL, Redis, a Celery worker, the web server and Chromium, each in its own process."""

import json
import time
from datetime import UTC, datetime, timedelta

import httpx
import msgspec
from playwright.sync_api import expect
from websockets.sync.client import connect

from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive
from tests.support.demo import commission_as_demo, log_in

IDLE_SECONDS = 20


def test_a_posted_sample_reaches_the_page_and_an_idle_socket(distributed, page):
    site = distributed
    commission_as_demo(site)
    password = site.run("create_user", "li", "--role", "operator")
    headers = {"Authorization": f"Bearer {site.run('create_token', '--battery', 'demo')}"}
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=3)
    plant = SimulatedBattery(DEMO, seed=5, start=start)
    stretch = list(drive(plant, hours=3))

    with site.start("worker", "control"), site.serving() as url:

        def post(body):
            address, content = f"{url}/api/v1/batteries/demo/samples", msgspec.json.encode(body)
            httpx.post(address, content=content, headers=headers, timeout=60).raise_for_status()

        def post_now(dome_temp):
            sample = plant.step()
            sample.time, sample.readings[0].dome_temp = datetime.now(UTC), dome_temp
            post(sample)

        def next_message(wanted):
            while not wanted(message := json.loads(socket.recv(timeout=90))):
                pass
            return message

        address = url.replace("http", "ws") + "/ws/batteries/demo/"
        with connect(address, additional_headers=headers, ping_interval=None) as socket:
            post(stretch)
            stoves = next_message(lambda it: any(s["forecast"] for s in it["stoves"].values()))[
                "stoves"
            ]
            idle_since = time.monotonic()
            advisers = {name for stove in stoves.values() for name in stove["finding"]["advice"]}
            assert advisers == {"expert", "rl", "cbr", "optimizer"}

            log_in(page, url, "li", password)
            page.wait_for_selector("body[data-connection=live]")
            time.sleep(max(0, idle_since + IDLE_SECONDS - time.monotonic()))
            expect(page.locator(".banner", has_text="No fresh readings")).to_be_visible()

            post_now(dome_temp=1301.0)
            message = next_message(lambda it: it["samples"])
            assert message["samples"][-1]["readings"][0]["dome_temp"] == 1301.0
            dome = page.locator('[data-stove="S1"] [data-signal="dome_temp"] b')
            expect(dome).to_have_text("1301", timeout=30_000)
