import msgspec
from django.db import models

from stoveops.plant.models import Stove
from stoveops.process.advice import Phrase, Valves, say


class ValveTarget(models.Model):
    """Absolute positions that lapse. A null position leaves that valve alone."""

    stove = models.ForeignKey(Stove, models.PROTECT)
    gas_valve = models.FloatField(null=True)
    air_valve = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True

    @property
    def valves(self) -> Valves:
        return Valves(self.gas_valve, self.air_valve)

    @property
    def positions(self) -> str:
        wanted = (("gas valve", self.gas_valve), ("air valve", self.air_valve))
        return " and ".join(f"{name} to {at:.1f}%" for name, at in wanted if at is not None)

    @property
    def sentences(self) -> list[Phrase]:
        """`positions`, for the audit log."""
        gas, air = self.gas_valve, self.air_valve
        said = [] if gas is None else [say("Gas valve to {position:.1f}%.", position=gas)]
        return said if air is None else [*said, say("Air valve to {position:.1f}%.", position=air)]


class Recommendation(ValveTarget):
    """A move put to a supervisor. Its values never change: a new one replaces it."""

    class Status(models.TextChoices):
        STANDING = "standing"
        APPROVED = "approved"
        OVERRIDDEN = "overridden"
        REJECTED = "rejected"
        REPLACED = "replaced"
        WITHDRAWN = "withdrawn"
        EXPIRED = "expired"

    status = models.CharField(max_length=10, choices=Status, default=Status.STANDING)
    controller = models.CharField(max_length=20, help_text="Or `guard`, for a cutback.")
    reason = models.JSONField(help_text="A Phrase.")
    inputs = models.JSONField(help_text="The reading that it was made from.")
    versions = models.JSONField(help_text="Of the models and case base in service.")
    time_ms = models.BigIntegerField(default=0, help_text="When it was made, on the plant's clock.")

    class Meta:
        indexes = [
            models.Index(fields=["stove", "time_ms"], name="recommendations_by_time"),
            models.Index(fields=["stove", "status", "time_ms"], name="recommendations_by_status"),
            models.Index(
                fields=["stove", "controller", "time_ms"], name="recommendations_by_maker"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.stove}: {self.positions}"

    @property
    def why(self) -> Phrase:
        return msgspec.convert(self.reason, Phrase)


class Decision(ValveTarget):
    """A supervisor's answer. Unless it rejects, it authorises a target until it expires."""

    class Kind(models.TextChoices):
        APPROVE = "approve"
        OVERRIDE = "override"
        REJECT = "reject"

    class Status(models.TextChoices):
        ACTIVE = "active"
        DONE = "done"
        EXPIRED = "expired"
        CANCELLED = "cancelled"

    recommendation = models.OneToOneField(Recommendation, models.PROTECT, related_name="decision")
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status)
    user = models.CharField(max_length=150)
    reason = models.TextField(blank=True)
    by_hand = models.BooleanField(help_text="Writing was off, so the operator moves the valve.")
    time_ms = models.BigIntegerField(default=0, help_text="When it was made, on the plant's clock.")

    class Meta:
        indexes = [models.Index(fields=["stove", "time_ms"], name="decisions_by_time")]

    def __str__(self) -> str:
        return f"{self.user}: {self.kind} on {self.stove}"
