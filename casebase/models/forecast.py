from functools import cached_property

import msgspec
from django.db import models
from django.utils.translation import gettext_lazy as _

from casebase.blast.case import Blow
from casebase.blast.prediction import Prediction
from casebase.blast.schedule import Kind
from stoveops.plant.models import Stove

SCORES = ("error", "covered", "loss_error", "published_error", "previous_error")


class Forecast(models.Model):
    """One forecast, with what it was asked and, afterwards, how it did."""

    KINDS = {
        Kind.PROVISIONAL.value: _("Provisional"),
        Kind.START.value: _("Start of blow"),
        Kind.UPDATE.value: _("Update"),
    }

    stove = models.ForeignKey(Stove, models.CASCADE, related_name="forecasts", db_index=False)
    kind = models.CharField(max_length=12, choices=KINDS)
    anchor_ms = models.BigIntegerField(help_text="When the burn, or the blow, began.")
    minute = models.PositiveIntegerField(help_text="How far into that it was due.")
    made_ms = models.BigIntegerField()
    start_ms = models.BigIntegerField(help_text="Of the blow; expected, until it is scored.")
    version = models.BigIntegerField(help_text="Of the case base.")

    pending = models.BooleanField(default=True, help_text="Until its blow has ended.")
    error = models.FloatField(null=True, help_text="Mean absolute, °C. Null if it cannot be told.")
    covered = models.FloatField(null=True, help_text="Share of the blow inside the band.")
    loss_error = models.FloatField(null=True, help_text="Minutes late on the set point's loss.")
    published_error = models.FloatField(null=True, help_text="The paper's method, same blow.")
    previous_error = models.FloatField(null=True, help_text="The stove's previous blow.")

    query = models.JSONField()
    prediction = models.JSONField()
    published_curve = models.JSONField(default=list)
    measured = models.JSONField(default=list)

    class Meta:
        ordering = ["-made_ms", "-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["stove", "kind", "anchor_ms", "minute"], name="one_forecast_a_slot"
            )
        ]
        indexes = [
            models.Index(fields=["stove", "start_ms"]),
            models.Index(fields=["stove", "made_ms"], name="forecasts_by_time"),
            models.Index(
                fields=["stove", "made_ms"], condition=models.Q(pending=True), name="pending_ones"
            ),
            # A row is some 8 kB, and a year has 200,000, so their scores are summed from here.
            models.Index(
                fields=["stove", "kind", "start_ms", *SCORES],
                name="forecast_scores",
            ),
        ]

    def __str__(self) -> str:
        return f"Forecast {self.pk}"

    @cached_property
    def said(self) -> Prediction:
        return msgspec.convert(self.prediction, Prediction)

    @cached_property
    def asked(self) -> Blow:
        return msgspec.convert(self.query, Blow)
