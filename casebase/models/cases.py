"""Cases as they are stored. Change the curated fields only through `casebase.publishing`."""

from typing import Any

import msgspec
from django.db import models
from django.utils.translation import gettext_lazy as _

from casebase.blast.case import CURVES, Blow
from casebase.blast.library import BlastSettings
from casebase.dome.case import MAX_STEP, DomeSettings, Effect, Move
from stoveops.plant.models import Battery, Cycle, Stove

# An index of all that lists filter and sort by spares them from reading every case's JSON.
LISTED = ["battery", "status", "id", "stove", "origin", "start_ms", "note", "uses"]


class Status(models.TextChoices):
    CANDIDATE = "candidate", _("Candidate")
    APPROVED = "approved", _("Approved")
    RETIRED = "retired", _("Retired")


class Case(models.Model):
    class Origin(models.TextChoices):
        SEED = "seed", _("Commissioning")
        LEARNED = "learned", _("Learned")
        ENTERED = "entered", _("Entered or imported")

    # The lists' indexes begin with the battery, and the unique constraint's with the stove.
    battery = models.ForeignKey(Battery, models.CASCADE, db_index=False, verbose_name=_("battery"))
    stove = models.ForeignKey(Stove, models.CASCADE, db_index=False, verbose_name=_("stove"))
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.CANDIDATE)
    origin = models.CharField(_("origin"), max_length=10, choices=Origin, default=Origin.ENTERED)
    start_ms = models.BigIntegerField(null=True, blank=True, help_text="Of the blow or the move.")
    cycle = models.ForeignKey(Cycle, models.SET_NULL, null=True, blank=True)
    note = models.CharField(_("note"), max_length=200, blank=True)
    uses = models.PositiveIntegerField(_("uses"), default=0)
    values = models.JSONField(default=dict, help_text="By attribute. An unknown one is left out.")

    class Meta:
        abstract = True
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["stove", "start_ms"], name="one_%(class)s_a_start")
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}".capitalize()


class BlastCase(Case):
    error_sum = models.FloatField(default=0, help_text="Of the forecasts that `uses` counts, °C.")
    curves = models.JSONField(default=dict)

    class Meta(Case.Meta):
        verbose_name, verbose_name_plural = _("blast case"), _("blast cases")
        indexes = [models.Index(fields=[*LISTED, "error_sum"])]

    def as_blow(self, stove: str) -> Blow:
        return Blow(stove=stove, start_ms=self.start_ms, values=self.values, **self.curves)

    @staticmethod
    def fields_of(blow: Blow) -> dict[str, Any]:
        return {
            "start_ms": blow.start_ms,
            "values": {name: round(value, 3) for name, value in blow.values.items()},
            "curves": {name: getattr(blow, name) for name in CURVES if getattr(blow, name)},
        }


class DomeCase(Case):
    gas_step = models.FloatField(help_text=f"% of travel, at most {MAX_STEP:g} either way.")
    air_step = models.FloatField(default=0)
    effect = models.SmallIntegerField(
        _("effect"),
        choices=[(Effect.NORMAL.value, _("Normal")), (Effect.BETTER.value, _("Better"))],
        default=Effect.NORMAL.value,
    )
    successes = models.PositiveIntegerField(default=0, help_text="Uses that were judged good.")

    class Meta(Case.Meta):
        verbose_name, verbose_name_plural = _("dome case"), _("dome cases")
        indexes = [models.Index(fields=[*LISTED, "successes", "effect", "gas_step"])]

    def as_move(self, stove: str) -> Move:
        return Move(
            stove=stove,
            start_ms=self.start_ms,
            values=self.values,
            gas_step=self.gas_step,
            air_step=self.air_step,
            effect=Effect(self.effect),
        )

    @staticmethod
    def fields_of(move: Move) -> dict[str, Any]:
        return {
            "start_ms": move.start_ms,
            "values": {name: round(value, 3) for name, value in move.values.items()},
            "gas_step": move.gas_step,
            "air_step": move.air_step,
            "effect": move.effect.value,
        }


class KeptOutCycle(models.Model):
    """A finished cycle that did not become a case."""

    cycle = models.OneToOneField(Cycle, models.CASCADE, verbose_name=_("cycle"))
    reason = models.TextField()
    # When late readings mend a gap, the cycle's own verdict changes and it is screened again.
    cycle_excluded = models.CharField(max_length=100, blank=True)

    class Meta:
        verbose_name, verbose_name_plural = _("kept-out cycle"), _("kept-out cycles")

    def __str__(self) -> str:
        return str(self.cycle)


class CaseSettings(models.Model):
    battery = models.OneToOneField(Battery, models.CASCADE, verbose_name=_("battery"))
    blast = models.JSONField(default=dict)
    dome = models.JSONField(default=dict)

    class Meta:
        verbose_name = verbose_name_plural = _("weights and thresholds")

    def __str__(self) -> str:
        return str(self.battery)

    @property
    def blast_settings(self) -> BlastSettings:
        return msgspec.convert(self.blast, BlastSettings)

    @property
    def dome_settings(self) -> DomeSettings:
        return msgspec.convert(self.dome, DomeSettings)
