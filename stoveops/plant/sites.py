"""Create or change a battery from its site file."""

import tomllib
from difflib import unified_diff

from django.db import transaction

from stoveops.audit.differences import differences
from stoveops.audit.log import record
from stoveops.plant.models import Battery, Stove
from stoveops.process.advice import say
from stoveops.process.site import parse_site


@transaction.atomic
def save_site(text: str, user: object) -> Battery:
    """A stove that leaves the file keeps its history, and has it again if it returns."""
    spec = parse_site(text).battery
    battery, created = Battery.objects.select_for_update(no_key=True).get_or_create(slug=spec.slug)
    before = battery.site_file
    if before.splitlines() == text.splitlines():
        return battery
    battery.name, battery.site_file = spec.name, text
    battery.save(update_fields=["name", "site_file"])
    for name in spec.stoves:
        Stove.objects.get_or_create(battery=battery, name=name)
    battery.touch()
    changes = unified_diff(before.splitlines(), text.splitlines(), lineterm="", n=1)
    summary = [say("Loaded the site file.") if created else say("Changed the site file.")]
    if not created:
        summary += differences(tomllib.loads(before), tomllib.loads(text))
    record(user, "site", summary, battery=spec.slug, changes="\n".join(list(changes)[2:]))
    return battery
