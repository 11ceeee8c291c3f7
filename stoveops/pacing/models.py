from functools import cached_property

import msgspec
from django.db import models

from stoveops.control.phrase_field import PhraseField
from stoveops.control.wishes import Wishes
from stoveops.pacing.proof.blocks import BlockResult, TrialCycle
from stoveops.pacing.proof.design import TrialDesign, pair_of
from stoveops.plant.models import Battery


class DemandChange(models.Model):
    """All that supervisors asked of a battery from a time on. The tick reads the loop's copy."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="demand_changes")
    time_ms = models.BigIntegerField()
    asked = models.JSONField()
    user = models.CharField(max_length=150)
    summary = models.JSONField(help_text="Phrases.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Demand on {self.battery} by {self.user}"

    @property
    def wishes(self) -> Wishes:
        return msgspec.convert(self.asked, Wishes)


class Trial(models.Model):
    """Two controllers in turn on one battery. Times are on the plant's clock."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="trials")
    design_json = models.JSONField()
    started_ms = models.BigIntegerField()
    started_by = models.CharField(max_length=150)
    ended_ms = models.BigIntegerField(null=True)
    ended_by = models.CharField(max_length=150, blank=True)
    why_ended = PhraseField(blank=True)
    settled = models.BooleanField(default=False, help_text="Ended, with every block's result in.")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["battery"], condition=models.Q(ended_ms=None), name="one_trial_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Trial {self.pk}"

    @cached_property
    def design(self) -> TrialDesign:
        return msgspec.convert(self.design_json, TrialDesign)

    @property
    def running(self) -> bool:
        return self.ended_ms is None


class Block(models.Model):
    """The cycles lit from `start_ms` up to `end_ms`, which one controller is meant to fire."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="blocks", db_index=False)
    number = models.PositiveSmallIntegerField()
    candidate = models.BooleanField()
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField(null=True)
    stoves = models.JSONField()
    site_stamp = models.BigIntegerField()
    cycles = models.BinaryField(
        null=True, help_text="Judged once they have finished, and kept when their readings are not."
    )

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["trial", "number"], name="one_block_a_turn")]

    def __str__(self) -> str:
        return f"Block {self.number}"

    @property
    def pair(self) -> int:
        return pair_of(self.number)

    @cached_property
    def result(self) -> BlockResult | None:
        if self.cycles is None:
            return None
        cycles = msgspec.msgpack.decode(self.cycles, type=list[TrialCycle])
        return BlockResult(self.number, self.candidate, tuple(self.stoves), cycles, self.site_stamp)
