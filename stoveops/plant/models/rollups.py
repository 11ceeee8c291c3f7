from django.db import models

from stoveops.plant.models.battery import Stove
from stoveops.process.samples import from_ms


class Rollup(models.Model):
    """A block of one stove's `Buckets`. Written and read by `blocks.py`."""

    pk = models.CompositePrimaryKey("stove_id", "step_ms", "start_ms")
    stove = models.ForeignKey(Stove, models.CASCADE, related_name="rollups", db_index=False)
    step_ms = models.IntegerField()
    start_ms = models.BigIntegerField()
    sealed = models.BooleanField(default=False, help_text="Its readings are gone, so it is final.")
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"Rollup of {self.stove} from {from_ms(self.start_ms)}"


class StaleStretch(models.Model):
    """Whole hours whose readings have changed since they were rolled up."""

    stove = models.ForeignKey(Stove, models.CASCADE, related_name="stale_stretches", db_index=False)
    first_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stove", "end_ms", "first_ms"], name="stale_once")
        ]

    def __str__(self) -> str:
        return f"{self.stove} is stale from {from_ms(self.first_ms)}"
