from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property, lru_cache

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.plant.prepared import Select
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms, to_ms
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


class SetPointChange(models.Model):
    """The blast set point that a supervisor put in force."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="set_point_changes")
    time_ms = models.BigIntegerField()
    set_point = models.FloatField(null=True, help_text="Null goes back to the site file's.")

    def __str__(self) -> str:
        return f"Set point of {self.battery} from {from_ms(self.time_ms)}"
