"""Each battery's saved tag map."""

import msgspec
from django.db import transaction

from stoveops.audit.log import record
from stoveops.historian.tagmap import TagMap, Tags
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.transfer.models import SavedMap


def saved_map(battery: Battery) -> TagMap:
    saved = SavedMap.objects.filter(battery=battery).first()
    return msgspec.convert(saved.tag_map, TagMap) if saved else TagMap()


@transaction.atomic
def save_map(battery: Battery, tag_map: TagMap, user: object) -> None:
    Tags(tag_map, battery.site)  # refuses a map that does not fit the battery
    if tag_map != (before := saved_map(battery)):
        defaults = {"tag_map": msgspec.to_builtins(tag_map)}
        SavedMap.objects.update_or_create(battery=battery, defaults=defaults)
        summary = say("Saved a tag map of {count} tags.", count=len(tag_map.tags))
        record(user, "tag map", summary, battery=battery.slug, before=before, after=tag_map)
