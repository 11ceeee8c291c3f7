"""A battery with one row of each kind that an address can name, and those who come to visit it."""

from dataclasses import dataclass, field

import msgspec
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from casebase.models import BlastCase, CaseSettings, DomeCase, Forecast, KeptOutCycle, Publication
from casebase.seeds import Seeds
from dashboard.wall.views import COOKIE
from inference.versions import save_version
from stoveops.access.tokens import find_token, issue_token
from stoveops.alarms.models import Alarm
from stoveops.audit.log import record
from stoveops.control.intake import receive
from stoveops.control.models import Recommendation
from stoveops.demo import learned
from stoveops.displays.keys import add_display, find_display
from stoveops.plant.models import Cycle
from stoveops.plant.sites import save_site
from stoveops.process.samples import to_ms
from stoveops.shifts import logbook
from stoveops.shifts.models import calendar_of
from stoveops.upkeep.models import Retention
from tests.access.walk.routes import (
    ANYONE,
    CHIEF,
    CREW,
    DISPLAY,
    ENGINEER,
    READER,
    ROOT,
    SENIOR,
    SUPERVISOR,
    TOKEN,
    WRITING_TOKEN,
)
from tests.support.people import OTHER_SITE, logged_in, person
from tests.support.plant import SITE_FILE
from tests.support.shift import upset

PRIVATE = "Quokka"  # in all of the battery's free text, so that a leak shows
SITE = (
    SITE_FILE.replace("Test furnace", PRIVATE) + '[link]\nprotocol = "simulated"\ndesign = "demo"'
)
API = "/api/|/metrics"
EVERY_ROLE = {READER, CREW, SENIOR, SUPERVISOR, ENGINEER}


@dataclass
class Visitor:
    name: str
    client: Client = field(default_factory=Client)
    here: set = field(default_factory=set)  # on the battery that is visited
    elsewhere: set = field(default_factory=set)
    only: str = ""  # to save time, a pattern for the addresses where it differs from another

    def holds(self, about_battery):
        return {ANYONE} | self.here | (set() if about_battery else self.elsewhere)


def build():
    """Gives the rows' ids by name, and the visitors."""
    battery, other = save_site(SITE, "tests"), save_site(OTHER_SITE, "tests")
    root = User.objects.create_superuser("root")
    rows = _rows(battery, root)
    return {name: row.pk for name, row in rows.items()}, list(_visitors(battery, other, root))


def _rows(battery, root):
    now, stove = timezone.now(), battery.stoves_by_name["S1"]
    receive(battery, upset(now))
    battery.refresh_from_db()
    long_ago = to_ms(now) - 86_400_000
    times = {"gas_start_ms": long_ago, "gas_end_ms": long_ago + 60_000}
    cycle = Cycle.objects.create(stove=stove, finished=True, **times)
    case = {"battery": battery, "stove": stove, "note": PRIVATE}
    made = dict.fromkeys(["anchor_ms", "made_ms", "start_ms"], long_ago)
    forecast = {"query": {"stove": "S1"}, "prediction": {"method": "adapted"}, "kind": "start"}
    results = {"report_json": msgspec.to_builtins(learned.load().report)}
    results["seeds_msgpack"] = msgspec.msgpack.encode(Seeds([], []))
    design = {"baseline": "expert", "candidate": "expert"}
    shift = calendar_of(battery).shift_at(battery.latest_ms)
    return {
        "battery": battery,
        "stove": stove,
        "cycle": cycle,
        "recommendation": Recommendation.objects.latest("pk"),
        "alarm": Alarm.objects.create(
            battery=battery, kind="dome", stove="S2", state="unacknowledged", raised_ms=long_ago
        ),
        "forecast": Forecast.objects.create(stove=stove, minute=0, version=0, **made, **forecast),
        "commissioning": battery.commissionings.create(status="done", **results),
        "import": battery.imports.create(file_name=PRIVATE, status="failed"),
        "trial": battery.trials.create(design_json=design, started_ms=long_ago, ended_ms=long_ago),
        "note": logbook.add_note(battery, root, PRIVATE, "once", standing=True),
        "handover": logbook.hand_over(battery, shift, root, PRIVATE),
        "display": find_display(add_display(battery, PRIVATE, root)),
        "token": find_token(issue_token(battery, PRIVATE, root)),
        "user": person("someone"),
        "audit entry": record(root, "note", PRIVATE, battery=battery.slug),
        "model": save_version(battery, "ranking", {}, root, label=PRIVATE),
        "blast case": BlastCase.objects.create(**case, curves={"blast_curve": [1200, 1190]}),
        "dome case": DomeCase.objects.create(**case, gas_step=1),
        "case settings": CaseSettings.objects.get_or_create(battery=battery)[0],
        "publication": Publication.objects.create(battery=battery, summary=PRIVATE, size=0),
        "kept-out cycle": KeptOutCycle.objects.create(cycle=cycle, reason=PRIVATE),
        "retention": Retention.objects.create(battery=battery, kind="advice", days=400),
        "rota": battery.rotas.create(first_day="2020-01-01", shifts="06:00 Day\n18:00 Night"),
    }


def _visitors(battery, other, root):
    def user(name, here, *rights, **others):
        return Visitor(name, logged_in(person(name, *rights)), here, **others)

    def bearer(owner, **options):
        secret = issue_token(owner, "gateway", root, **options)
        return Client(headers={"Authorization": f"Bearer {secret}"})

    def wall(owner):
        (client := Client()).cookies[COOKIE] = add_display(owner, "Wall", root)
        return client

    runs_other = ("supervisor:other", "engineer:other")
    yield Visitor("stranger")
    yield user("roleless", set())
    yield user("viewer", {READER}, "viewer", only="(?!/admin/.)")
    yield user("operator", {READER, CREW}, "operator:test")
    yield user("supervisor", {READER, CREW, SENIOR, SUPERVISOR}, "supervisor:test")
    yield user("engineer", {READER, CREW, SENIOR, ENGINEER}, "engineer:test")
    yield user("neighbour", {READER}, "viewer:test", *runs_other, elsewhere=EVERY_ROLE)
    yield user("outsider", set(), *runs_other, elsewhere=EVERY_ROLE)
    yield Visitor("superuser", logged_in(root), EVERY_ROLE | {CHIEF, ROOT}, only="/admin/")
    yield Visitor("token", bearer(battery), {TOKEN, WRITING_TOKEN})
    yield Visitor("read-only token", bearer(battery, read_only=True), {TOKEN}, only=API)
    yield Visitor("other token", bearer(other), elsewhere={TOKEN, WRITING_TOKEN}, only=API)
    yield Visitor("display", wall(battery), {DISPLAY})
    yield Visitor("other display", wall(other), elsewhere={DISPLAY}, only="/wall/")
