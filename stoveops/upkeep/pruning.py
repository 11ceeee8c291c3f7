"""Delete what has outlived its retention period, oldest first, in steps too short to delay a tick.

Whatever rollups, cycle figures or reports have still to read is left until they have read it.
"""

from collections.abc import Callable
from datetime import datetime
from itertools import takewhile
from time import monotonic

from django.db.models import F

from stoveops.control.models import AdviceRecord, Command
from stoveops.plant.models import Battery, Stove
from stoveops.plant.retention import prune_readings
from stoveops.plant.timeline import give_way
from stoveops.process.samples import to_ms
from stoveops.shifts.catch_up import needed_from_ms
from stoveops.transfer.models import ImportRun
from stoveops.upkeep.models import Retention
from stoveops.upkeep.retention import Kind, cut_off

BUDGET_SECONDS = 10  # a call, so that a year's backlog holds up no import or other battery
# Each takes about 10 ms.
ADVICE_ROWS = 5_000
COMMAND_ROWS = 500


def prune(battery: Battery) -> None:
    deadline = monotonic() + BUDGET_SECONDS
    for period in Retention.objects.filter(battery=battery, in_force=True):
        # Asked before every step, so that an engineer who changes their mind stops it at once.
        unchanged = Retention.objects.filter(pk=period.pk, days=period.days, in_force=True)
        for stove in battery.stoves.all():
            step = _STEPS[period.kind]
            while monotonic() < deadline and unchanged.exists():
                if not (gone := step(stove, cut_off(period))):
                    break
                unchanged.update(deleted=F("deleted") + gone)
                give_way()


def _readings(stove: Stove, before: datetime) -> int:
    # An import cuts its cycles only after it has stored their readings.
    if any(run.busy for run in stove.battery.imports.filter(status__in=ImportRun.BUSY)):
        return 0
    return prune_readings(stove, _summarised_before_ms(stove, before))


def _advice(stove: Stove, before: datetime) -> int:
    before_ms = _summarised_before_ms(stove, before)
    # A cycle's figures ask the advice log which instruments were distrusted.
    if unfigured := stove.cycles.filter(outdated=True).first():
        before_ms = min(before_ms, unfigured.gas_start_ms)
    older = AdviceRecord.objects.filter(stove=stove, time_ms__lt=before_ms)
    beyond = older.order_by("time_ms").values_list("time_ms", flat=True)[ADVICE_ROWS:]
    return older.filter(time_ms__lt=next(iter(beyond[:1]), before_ms)).delete()[0]


def _commands(stove: Stove, before: datetime) -> int:
    commands = Command.objects.filter(stove=stove).order_by("pk")
    # The handshake with the PLC counts on from the last one that was sent.
    last_sent = commands.filter(sequence__isnull=False).values_list("pk", flat=True).last()
    oldest = commands.exclude(pk=last_sent or 0).values_list("pk", "created_at")[:COMMAND_ROWS]
    over = [key for key, _ in takewhile(lambda row: row[1] < before, oldest)]
    return Command.objects.filter(pk__in=over).delete()[0]


def _summarised_before_ms(stove: Stove, before: datetime) -> int:
    never_live = not stove.battery.latest_ms  # so there is no advice to summarise
    return to_ms(before) if never_live else min(to_ms(before), needed_from_ms(stove))


_STEPS: dict[str, Callable[[Stove, datetime], int]] = {
    Kind.READINGS: _readings,
    Kind.ADVICE: _advice,
    Kind.COMMANDS: _commands,
}
