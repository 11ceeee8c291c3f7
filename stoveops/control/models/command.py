import msgspec
from django.db import models

from stoveops.control.models.decision import Decision, ValveTarget
from stoveops.control.phrase_field import PhraseField
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase


class Command(ValveTarget):
    """One guarded step for the collector to write, once."""

    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        CONFIRMED = "confirmed"
        REFUSED = "refused"
        EXPIRED = "expired"
        UNKNOWN = "unknown"

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="commands")
    controller = models.CharField(max_length=20)
    grounds = models.JSONField(help_text="Who authorised it, why, the inputs and the versions.")
    note = PhraseField(blank=True, help_text="Why it ended as it did.")
    sequence = models.PositiveSmallIntegerField(null=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["status", "stove"]), models.Index(fields=["stove", "-id"])]

    def __str__(self) -> str:
        return f"{self.stove}: {self.positions}"


class LinkStatus(models.Model):
    """What the control loop needs to know of a battery's link. The collector keeps it."""

    battery = models.OneToOneField(Battery, models.CASCADE, primary_key=True, related_name="link")
    writes_enabled = models.BooleanField(default=False)
    problem = PhraseField(blank=True)
    blocked = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Link of {self.battery}"

    @property
    def blockers(self) -> dict[str, Phrase | str]:
        """Why each stove in `blocked` cannot be written to. Old rows hold plain text."""
        return msgspec.convert(self.blocked, dict[str, Phrase | str])
