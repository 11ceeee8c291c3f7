"""A restored site does nothing to the plant, or to its own data, until a person says so again."""

from stoveops.audit.log import SYSTEM, record
from stoveops.collector.models import LinkState
from stoveops.control import commands, decisions, recommendations
from stoveops.control.models import Decision, LinkStatus, Recommendation, StoveControl
from stoveops.control.modes import shed_stove
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.upkeep.models import Retention

WHY = say("The site was restored from a backup.")


def disarm() -> None:
    for control in StoveControl.objects.select_related("stove__battery"):
        shed_stove(control, WHY)
        recommendations.close(control, Recommendation.Status.WITHDRAWN)
        decisions.close(control, Decision.Status.CANCELLED, WHY)
    for battery in Battery.objects.all():
        commands.abandon(battery, WHY)
        # This may be a copy, while the site that it was taken from still fires the stoves.
        writing = LinkStatus.objects.filter(battery=battery, writes_enabled=True)
        if writing.update(writes_enabled=False):
            record(SYSTEM, "writing", [say("Disabled writing."), WHY], battery=battery.slug)
        # An old backup is often restored for the very rows that these would delete.
        if Retention.objects.filter(battery=battery, in_force=True).update(in_force=False):
            summary = [say("Suspended the retention periods."), WHY]
            record(SYSTEM, "retention", summary, battery=battery.slug)
    Battery.objects.update(fresh_until=None)
    LinkState.objects.update(holder="")
