"""The one way to change a battery's control from outside the tick."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from stoveops.control.desk import Desk
from stoveops.control.panel import publish
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError


class Refused(InputError):
    """The request is well formed, but the plant's state does not allow it."""


@contextmanager
def changing(battery: Battery) -> Iterator[Desk]:
    """Lock the battery's control, and tell every browser once the change has committed.

    The new sequence number makes a tick that began before the change start again.
    """
    with transaction.atomic():
        desk = Desk.load(battery.pk, lock=True)
        yield desk
        desk.loop.sequence += 1
        desk.loop.save(update_fields=["sequence", "forecasts"])
        publish(desk)
