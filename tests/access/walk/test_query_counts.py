"""No page, admin list or API route asks the database more often because it has more rows."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from casebase.models import Edit
from stoveops.access.models import Grant
from stoveops.alarms import journal
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.life_cycle import Change
from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.control import decisions
from stoveops.control.models import Decision, Recommendation
from stoveops.plant.models import Battery
from tests.access.walk import world
from tests.access.walk.addresses import PAGE_ROUTES
from tests.access.walk.routes import NOBODY, RULES
from tests.access.walk.rows import ROWS
from tests.support.copies import copy_back, leave_room_for_copies
from tests.support.people import person

ONE_OF_A_KIND = {"battery", "stove", "alarm", "case settings", "retention", "rota"}
COPIED = {rows.model for name, rows in ROWS.items() if name not in ONE_OF_A_KIND}
COPIED |= {AlarmEvent, Decision, Edit, Grant}


@pytest.mark.one_database
def test_query_counts_do_not_grow_with_rows(db):
    leave_room_for_copies(COPIED)
    ids, visitors = world.build()
    decisions.reject(
        Recommendation.objects.get(pk=ids["recommendation"]), person("wu", "supervisor")
    )
    few, many = (query_counts(ids, visitors, copies) for copies in (2, 10))
    assert {address: (few[address], n) for address, n in many.items() if n > few[address]} == {}


def query_counts(ids, visitors, copies):
    counts, battery = {}, Battery.objects.get(pk=ids["battery"])
    with transaction.atomic():
        for kind in list(Kind)[:copies]:
            journal.apply(journal.locked(battery, Point(kind, "S3")), Change.RAISED)
        copy_back([model.objects.all() for model in COPIED], copies, every_ms=1_000)
        assert Alarm.objects.count() > copies < Decision.objects.count()
        for route in PAGE_ROUTES:
            if (rule := RULES[route.name]).get not in (None, NOBODY):
                client = next(it.client for it in visitors if rule.get in it.holds(True))
                with CaptureQueriesContext(connection) as queries:
                    client.get(address := route.address(ids.get(rule.row))).getvalue()
                counts[address] = len(queries)
        transaction.set_rollback(True)
    return counts
