import pytest

from stoveops.audit.models import AuditEntry
from stoveops.collector.ledger import Ledger, Look
from stoveops.collector.models import LinkState
from stoveops.control import decisions
from stoveops.control.models import Command
from stoveops.links.readback import Verdict


def refused_by_the_collector(ledger, look):
    look.blocked = dict.fromkeys(look.readings, "The stove is in local.")
    assert ledger.claim(look) == (None, False)


def refused_by_the_plc(ledger, look):
    command, _ = ledger.claim(look)
    ledger.settle({command.pk: Verdict("refused", "The stove is in local.")})


@pytest.mark.parametrize("refuse", [refused_by_the_collector, refused_by_the_plc])
def test_a_refused_step_ends_its_approval(rig, supervisor, refuse):
    rig.enable_writes()
    decision = decisions.approve(rig.upset(), supervisor)
    LinkState.objects.create(battery=rig.battery, holder="tests")
    readings = {reading.stove: reading for reading in rig.sample.readings}
    refuse(Ledger(rig.battery, "tests"), Look({}, readings, {}, movable_air=readings, busy=()))

    for _ in range(10):
        rig.feed()
    decision.refresh_from_db()
    assert decision.status == "cancelled"
    assert Command.objects.get().status == "refused", "no later step follows it"
    assert "The stove is in local." in AuditEntry.objects.get(action="move").summary
