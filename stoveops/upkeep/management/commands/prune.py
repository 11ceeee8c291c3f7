from typing import Any

from stoveops.control.chores import do_chores
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.upkeep.models import Retention


class Command(UncheckedCommand):
    help = "Apply the retention periods to the end. A battery that is live does so by itself."

    def handle(self, *args: Any, **options: Any) -> str:
        batteries = Battery.objects.filter(retention__in_force=True).distinct()
        if not batteries:
            return "No retention period is in force, so everything is kept."
        return "\n".join(f"{it.slug}: deleted {_prune_all(it):,} rows." for it in batteries)


def _prune_all(battery: Battery) -> int:
    counts = [_deleted(battery)]
    while len(counts) < 2 or counts[-1] > counts[-2]:
        do_chores(battery.pk)  # all of them, since rows are summarised before they go
        counts.append(_deleted(battery))
    return counts[-1] - counts[0]


def _deleted(battery: Battery) -> int:
    return sum(Retention.objects.filter(battery=battery).values_list("deleted", flat=True))
