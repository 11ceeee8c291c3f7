from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property, lru_cache

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.plant.prepared import Select
from stoveops.process.cycles import CutCycle
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms, to_ms
from stoveops.process.signals import Phase
from stoveops.process.site import Site, parse_site

HOSTS_CLOCK_SKEW = timedelta(seconds=2)

# Each tick loads its battery afresh; parsing the file again would cost more than the query.
_parse_site_once = lru_cache(maxsize=2048)(parse_site)


class BatteryManager(models.Manager["Battery"]):
    def named(self, slug: str) -> "Battery":
        """For commands: an unknown slug is the user's mistake, and the error lists the choices."""
        if battery := self.filter(slug=slug).first():
            return battery
        known = ", ".join(self.values_list("slug", flat=True)) or "none yet; run `load_site`"
        raise InputError(f"There is no battery {slug!r}. Batteries: {known}.")


class Battery(models.Model):
    """The stoves of one furnace. Its site file is the one record of how it is set up."""

    slug = models.SlugField(_("slug"), unique=True)
    name = models.CharField(_("name"), max_length=100)
    site_file = models.TextField(_("site file"))
    revision = models.PositiveIntegerField(
        _("revision"),
        default=1,
        help_text="Rises with each change of site file, model or published cases.",
    )
    latest_ms = models.BigIntegerField(default=0, help_text="Time of the newest live sample.")
    fresh_until = models.DateTimeField(null=True, help_text="When that sample turns stale.")

    objects = BatteryManager()

    class Meta:
        verbose_name, verbose_name_plural = _("battery"), _("batteries")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def site(self) -> Site:
        return _parse_site_once(self.site_file)

    @property
    def simulated(self) -> bool:
        return (self.site.link or {}).get("protocol") == "simulated"

    @property
    def now_ms(self) -> int:
        """On the plant's clock. A simulated battery's may run faster than the wall's."""
        return (self.simulated and self.latest_ms) or to_ms(timezone.now())

    @property
    def fresh_seconds(self) -> float:
        """How much longer the newest sample counts as live; 0 when it is stale."""
        if self.fresh_until is None or self.clock_was_set_back:
            return 0.0
        return max(0.0, (self.fresh_until - timezone.now()).total_seconds())

    @property
    def clock_was_set_back(self) -> bool:
        """No sample is ever given longer than `stale_seconds` to live."""
        longest = timedelta(seconds=self.site.stale_seconds) + HOSTS_CLOCK_SKEW
        return self.fresh_until is not None and self.fresh_until - timezone.now() > longest

    @cached_property
    def stoves_by_name(self) -> dict[str, "Stove"]:
        """The stoves that the site file lists, in its order. Others keep only their history."""
        return self.adopt(stove for (stove,) in _STOVES.rows(self.pk))

    def adopt(self, stoves: Iterable["Stove"]) -> dict[str, "Stove"]:
        """Take stoves that were loaded along with the battery, and spare a query."""
        stored = {stove.name: stove for stove in stoves}
        for stove in stored.values():
            stove.battery = self
        self.stoves_by_name = {name: stored[name] for name in self.site.battery.stoves}
        return self.stoves_by_name

    def touch(self) -> None:
        """Make every worker reload this battery's models and cases before its next tick."""
        Battery.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)
        self.refresh_from_db(fields=["revision"])


class Stove(models.Model):
    battery = models.ForeignKey(
        Battery, models.PROTECT, related_name="stoves", verbose_name=_("battery")
    )
    name = models.CharField(max_length=20)
    rolled_ms = models.BigIntegerField(default=0, help_text="Later readings are not rolled up.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["battery", "name"], name="one_stove_a_name")]

    def __str__(self) -> str:
        return self.name


_STOVES = Select("FROM plant_stove stove WHERE battery_id = %s", stove=Stove)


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


class SetPointChange(models.Model):
    """The blast set point that a supervisor put in force."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="set_point_changes")
    time_ms = models.BigIntegerField()
    set_point = models.FloatField(null=True, help_text="Null goes back to the site file's.")

    def __str__(self) -> str:
        return f"Set point of {self.battery} from {from_ms(self.time_ms)}"
