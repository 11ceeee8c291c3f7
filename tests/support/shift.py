"""A steady three-stove battery for the screens' tests, and a server that shows it."""

import json
import math
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import msgspec

from stoveops.process.signals import Phase, Reading, Sample
from tests.support.demo import log_in
from tests.support.plant import BURNING, SITE_FILE

PASSWORD = "a password for screens"
# The expert answers it with a recommendation. Without the pressure, the meter would be distrusted.
TOO_MUCH_GAS = {"gas_flow": 21_400.0, "gas_pressure": 5.72}
# Of each signal, so that none looks frozen. It is too little to change a digit of a temperature.
RIPPLE = 2e-4

_SET_UP = """
import json, sys
from django.contrib.auth.models import Group, User
from stoveops.access.tokens import issue_token
from stoveops.plant.sites import save_site
password, sites = json.load(sys.stdin)
for role in ("operator", "supervisor", "engineer"):
    User.objects.create_user(role, password=password).groups.add(Group.objects.get(name=role))
batteries = [save_site(site, "tests") for site in sites]
print(json.dumps({battery.slug: issue_token(battery, "feed", "tests") for battery in batteries}))
"""


def sample_at(time, stoves=("S1", "S2", "S3"), **first):
    """The last stove blows and the others burn. `first` changes the first stove's signals."""
    ripple = 1 + RIPPLE * math.sin(time.timestamp())
    signals = [BURNING | first, *[BURNING] * (len(stoves) - 2)]
    signals.append({"dome_temp": 1310.0, "waste_gas_temp": 300.0, "blast_temp": 1180.0})
    phases = [*[Phase.ON_GAS] * (len(stoves) - 1), Phase.ON_BLAST]
    readings = [
        Reading(stove, phase, **{name: value and value * ripple for name, value in own.items()})
        for stove, phase, own in zip(stoves, phases, signals, strict=True)
    ]
    return Sample(time, readings)


def stretch(end, seconds, **options):
    """Samples every 3 s, of which the last is at `end`."""
    ages = reversed(range(0, seconds, 3))
    return [sample_at(end - timedelta(seconds=age), **options) for age in ages]


def upset(end):
    """Ten steady minutes, at whose end S1 has too much gas."""
    return stretch(end - timedelta(seconds=30), 570) + stretch(end, 30, **TOO_MUCH_GAS)


def site_named(slug):
    return SITE_FILE.replace('"test"', f'"{slug}"')


def set_up(installation, sites):
    """Adds a user for each role, and the batteries. Gives each battery's token."""
    asked = json.dumps([PASSWORD, sites])
    return json.loads(installation.run("shell", "-v0", "-c", _SET_UP, stdin=asked))


class Station:
    """One battery on a running server: feeds it, and opens its pages."""

    def __init__(self, url, slug, token):
        self.url, self.slug = url, slug
        self.signals = {}
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        self._client = httpx.Client(headers=headers, trust_env=False, timeout=60)

    def post(self, samples):
        address = f"{self.url}/api/v1/batteries/{self.slug}/samples"
        self._client.post(address, content=msgspec.json.encode(samples)).raise_for_status()

    def post_now(self, **signals):
        self.post([sample_at(datetime.now(UTC), **self.signals | signals)])

    @contextmanager
    def feeding(self):
        """A sample with `signals` every half second."""
        done = threading.Event()

        def feed():
            while not done.wait(0.5):
                self.post_now()

        feeder = threading.Thread(target=feed)
        feeder.start()
        try:
            yield
        finally:
            done.set()
            feeder.join()

    def open(self, page, user="supervisor", path=""):
        log_in(page, f"{self.url}/batteries/{self.slug}/{path}", user, PASSWORD)
        page.wait_for_selector("body[data-connection=live]")
