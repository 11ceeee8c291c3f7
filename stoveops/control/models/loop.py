from datetime import timedelta

import msgspec
from django.db import models
from django.utils import timezone

from stoveops.control.loop.orders import CONTROLLERS, Mode
from stoveops.control.phrase_field import PhraseField
from stoveops.control.wishes import Wishes
from stoveops.plant.models import Battery, Stove
from stoveops.process.pacing import Demand

OVERLOAD_SHOWN_FOR = timedelta(minutes=1)
CONTROLLER_CHOICES = [(name, name) for name in CONTROLLERS]


class ControlLoop(models.Model):
    """All that a battery's tick remembers. Every change to its control locks this row first."""

    battery = models.OneToOneField(Battery, models.CASCADE, primary_key=True, related_name="loop")
    sequence = models.BigIntegerField(default=0, help_text="Of the last message to browsers.")
    time_ms = models.BigIntegerField(default=0, help_text="Of the last sample ticked.")
    ticked_at = models.DateTimeField(null=True, help_text="When a fresh sample was last ticked.")
    state = models.BinaryField(default=b"", help_text="The pure loop's state.")
    latest = models.BinaryField(default=b"", help_text="The last tick's findings.")
    forecasts = models.JSONField(default=dict, help_text="The current ones, by stove.")
    lag_ms = models.IntegerField(default=0, help_text="From queueing the last tick to its commit.")
    shed_ticks = models.BigIntegerField(
        default=0, help_text="Samples passed over because ticks ran late."
    )
    shed_at = models.DateTimeField(null=True, help_text="When that last happened.")
    asked = models.JSONField(default=dict, help_text="Supervisors' Wishes.")
    plan = models.BinaryField(default=b"", help_text="The last tick's Plan.")

    def __str__(self) -> str:
        return f"Control loop of {self.battery}"

    @property
    def overloaded(self) -> bool:
        return self.shed_at is not None and timezone.now() - self.shed_at < OVERLOAD_SHOWN_FOR

    @property
    def wishes(self) -> Wishes:
        return msgspec.convert(self.asked, Wishes)

    @property
    def demand(self) -> Demand:
        """As of the last sample ticked."""
        return self.wishes.demand_at(self.battery.site, self.time_ms)

    @property
    def set_point(self) -> float | None:
        """The blast set point in force: a supervisor's, or else the site file's."""
        return self.demand.set_point or self.battery.site.battery.blast_set_point


class StoveControl(models.Model):
    """What people have set for one stove, and what now waits on them or on the valve."""

    stove = models.OneToOneField(Stove, models.CASCADE, primary_key=True, related_name="control")
    mode = models.CharField(
        max_length=10, choices=[(mode.value, mode.value) for mode in Mode], default="advisory"
    )
    main = models.CharField(max_length=20, choices=CONTROLLER_CHOICES, default="expert")
    fallback = models.CharField(
        max_length=20,
        choices=CONTROLLER_CHOICES,
        blank=True,
        help_text="Empty is the best commissioned controller that needs no flow meter.",
    )
    auto_until = models.DateTimeField(null=True)
    auto_by = models.CharField(max_length=150, blank=True)
    envelope = models.JSONField(default=dict, help_text="In auto: [lowest, highest] by valve.")
    shed_reason = PhraseField(blank=True, help_text="Why the program itself ended auto.")
    before_trial = models.CharField(
        max_length=20, blank=True, help_text="While a trial sets `main`: the one to return to."
    )
    recommendation = models.ForeignKey(
        "Recommendation", models.SET_NULL, null=True, related_name="+", db_index=False
    )
    decision = models.ForeignKey(
        "Decision", models.SET_NULL, null=True, related_name="+", db_index=False
    )
    quiet_until = models.DateTimeField(null=True, help_text="No new recommendation before this.")

    def __str__(self) -> str:
        return f"{self.stove} in {self.mode}"

    @property
    def note(self) -> str:
        """`shed_reason` in English, for programs that read the live message."""
        return f"Left auto. {self.shed_reason}" if self.shed_reason else ""


class AdviceRecord(models.Model):
    """The gas valve position that each controller wanted at one tick. Null: it had no advice."""

    pk = models.CompositePrimaryKey("stove_id", "time_ms")
    stove = models.ForeignKey(Stove, models.PROTECT, db_index=False, db_constraint=False)
    time_ms = models.BigIntegerField()
    mode = models.CharField(max_length=10)
    controller = models.CharField(max_length=20, blank=True, help_text="The one in charge.")
    suspect = models.IntegerField(help_text="A bit for each distrusted signal.")
    expert = models.FloatField(null=True)
    rl = models.FloatField(null=True)
    cbr = models.FloatField(null=True)
    optimizer = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Advice for {self.stove} at {self.time_ms}"
