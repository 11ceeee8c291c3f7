from django.db import models
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models.battery import Stove
from stoveops.process.cycles import CutCycle
from stoveops.process.samples import from_ms
from stoveops.process.signals import Phase


class Reading(models.Model):
    """One stove at one time. Written and read in bulk, by `readings.py`."""

    pk = models.CompositePrimaryKey("stove_id", "time_ms")
    # The key already indexes the stove, and checking it row by row would slow imports.
    stove = models.ForeignKey(Stove, models.PROTECT, db_index=False, db_constraint=False)
    time_ms = models.BigIntegerField()
    phase = models.SmallIntegerField(default=0, help_text="One of PHASE_CODES; 0 is unknown.")
    gas_pressure = models.FloatField(null=True)
    air_pressure = models.FloatField(null=True)
    gas_valve = models.FloatField(null=True)
    air_valve = models.FloatField(null=True)
    dome_temp = models.FloatField(null=True)
    waste_gas_temp = models.FloatField(null=True)
    gas_flow = models.FloatField(null=True)
    air_flow = models.FloatField(null=True)
    blast_temp = models.FloatField(null=True)
    blast_flow = models.FloatField(null=True)
    outlet_temp = models.FloatField(null=True)
    flue_o2 = models.FloatField(null=True)
    bad = models.IntegerField(default=0, help_text="A bit for each signal that arrived bad.")

    def __str__(self) -> str:
        return f"{self.stove} at {from_ms(self.time_ms)}"


class PhaseSpan(models.Model):
    """An unbroken stretch in one phase, from its first reading to its last."""

    stove = models.ForeignKey(Stove, models.CASCADE, related_name="spans", db_index=False)
    phase = models.CharField(max_length=10, choices=[(phase.value, phase.value) for phase in Phase])
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()

    class Meta:
        ordering = ["end_ms"]
        indexes = [models.Index(fields=["stove", "end_ms"])]

    def __str__(self) -> str:
        return f"{self.stove} {self.phase} from {from_ms(self.start_ms)}"


class Cycle(models.Model):
    """A stored `CutCycle`. Late readings can change or remove it, so refer to it with SET_NULL."""

    stove = models.ForeignKey(
        Stove, models.CASCADE, related_name="cycles", db_index=False, verbose_name=_("stove")
    )
    gas_start_ms = models.BigIntegerField()
    gas_end_ms = models.BigIntegerField(help_text="Up to date once the burn has ended.")
    blast_start_ms = models.BigIntegerField(null=True)
    blast_end_ms = models.BigIntegerField(null=True, help_text="Up to date once it is finished.")
    finished = models.BooleanField(_("finished"))
    excluded = models.CharField(_("excluded"), max_length=100, blank=True)

    # Its `Figures`, once it is finished.
    outdated = models.BooleanField(default=True, help_text="They are still to be worked out.")
    burn_seconds = models.FloatField(null=True)
    blow_seconds = models.FloatField(null=True)
    coverage = models.FloatField(null=True)
    gas = models.FloatField(null=True)
    blast_volume = models.FloatField(null=True)
    heat = models.FloatField(null=True)
    gas_per_heat = models.FloatField(null=True)
    dome_peak = models.FloatField(null=True)
    waste_gas_peak = models.FloatField(null=True)
    blast_mean = models.FloatField(null=True)
    blast_lowest = models.FloatField(null=True)
    failed = models.JSONField(default=list)

    class Meta:
        verbose_name, verbose_name_plural = _("cycle"), _("cycles")
        ordering = ["gas_start_ms"]
        indexes = [
            models.Index(fields=["stove", "blast_end_ms"]),
            models.Index(
                fields=["stove", "gas_start_ms"],
                condition=models.Q(outdated=True),
                name="outdated_cycles",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["stove", "gas_start_ms"], name="one_cycle_a_light_off")
        ]

    def __str__(self) -> str:
        start = from_ms(self.gas_start_ms).astimezone(self.stove.battery.site.zone)
        return f"{self.stove}, {start:%Y-%m-%d %H:%M}"

    @property
    def cut(self) -> CutCycle:
        return CutCycle(*(getattr(self, name) for name in CutCycle.__struct_fields__))

    @property
    def end_ms(self) -> int:
        """Of its blow, or else of its burn. Up to date once it is finished."""
        return self.blast_end_ms or self.gas_end_ms
