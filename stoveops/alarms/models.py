from typing import Any

import msgspec
from django.db import models

from stoveops.alarms.catalogue import CATALOGUE, Definition, Kind
from stoveops.alarms.life_cycle import State, Status
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.signals import SIGNALS
from stoveops.speech import spoken


class Alarm(models.Model):
    """Where one alarm stands in its life cycle. Made when first needed; `journal` moves it."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="alarms")
    kind = models.CharField(max_length=20)
    stove = models.CharField(max_length=20, blank=True)
    signal = models.CharField(max_length=20, blank=True)
    state = models.CharField(max_length=20, default=State.NORMAL.value, db_index=True)
    active = models.BooleanField(default=False)
    announcements = models.PositiveIntegerField(default=0)
    raised_ms = models.BigIntegerField(null=True, help_text="On the plant's clock.")
    detail = models.JSONField(default=list, help_text="Phrases, from when it was last raised.")
    user = models.CharField(max_length=150, blank=True, help_text="Who last handled it.")
    reason = models.TextField(blank=True, help_text="Why it is set aside.")
    shelved_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["battery", "kind", "stove", "signal"], name="one_alarm_a_point"
            )
        ]

    def __str__(self) -> str:
        return spoken(self.title)

    @property
    def title(self) -> Phrase:
        title = self.definition.title
        if self.signal:
            title = say("{title}: {signal}", title=title, signal=Phrase(SIGNALS[self.signal].label))
        return say("{stove} {title}", stove=self.stove, title=title) if self.stove else title

    @property
    def definition(self) -> Definition:
        return CATALOGUE[Kind(self.kind)]

    @property
    def status(self) -> Status:
        return Status(State(self.state), self.active)


class AlarmEvent(models.Model):
    """One step of an alarm's life cycle. Never changed or deleted."""

    alarm = models.ForeignKey(Alarm, models.PROTECT, related_name="events")
    time_ms = models.BigIntegerField(db_index=True, help_text="On the plant's clock.")
    change = models.CharField(max_length=20)
    state = models.CharField(max_length=20, help_text="After the change.")
    announced = models.BooleanField(help_text="It called for the control room's attention.")
    user = models.CharField(max_length=150, blank=True)
    detail = models.JSONField(default=list, help_text="Phrases.")
    notify_until = models.DateTimeField(null=True, db_index=True)

    class Meta:
        # With all that lists filter by, so that none reads the rows that it passes over.
        indexes = [
            models.Index(
                fields=["alarm", "time_ms", "id", "change", "announced"], name="events_by_alarm"
            )
        ]

    def __str__(self) -> str:
        return f"{self.alarm} {self.change}"


class AlarmMemory(models.Model):
    """The running delays of the conditions that one part of the program watches."""

    pk = models.CompositePrimaryKey("battery_id", "watcher")
    battery = models.ForeignKey(Battery, models.CASCADE, db_index=False)
    watcher = models.CharField(max_length=10)
    since_ms = models.BigIntegerField(help_text="When it first looked.")
    gates = models.BinaryField()

    def __str__(self) -> str:
        return f"What the {self.watcher} remembers of {self.battery}"


class Tuning(models.Model):
    """The delays and deadbands that a battery's engineers have changed from the catalogue's."""

    battery = models.OneToOneField(Battery, models.CASCADE, primary_key=True)
    timings = models.BinaryField()

    def __str__(self) -> str:
        return f"The alarm tuning of {self.battery}"


class Notice(models.Model):
    """The sending of one announcement by email or webhook."""

    event = models.ForeignKey(AlarmEvent, models.CASCADE, related_name="notices", db_index=False)
    channel = models.CharField(max_length=10)
    due_at = models.DateTimeField(null=True, help_text="Of the next attempt; null once sent.")
    error = models.TextField(blank=True, help_text="Of the last attempt.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["event", "channel"], name="one_notice_a_channel")
        ]

    def __str__(self) -> str:
        return f"{self.event} by {self.channel}"


def in_english(detail: Any) -> str:
    return " ".join(map(str, msgspec.convert(detail, list[Phrase])))
