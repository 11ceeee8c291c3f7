from datetime import date, time
from typing import Any, NoReturn

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from stoveops.audit.models import AppendOnly, AppendOnlyError
from stoveops.plant.models import Battery, Stove
from stoveops.process.errors import InputError
from stoveops.shifts.rota import Calendar, Slot, parse_slots


class Rota(models.Model):
    """A battery's shifts from one day on. Earlier days keep the shifts that they were worked in."""

    battery = models.ForeignKey(Battery, models.CASCADE, "rotas", verbose_name=_("battery"))
    first_day = models.DateField(
        _("first day"),
        null=True,
        blank=True,
        help_text=_("Leave it empty to apply these shifts to all of the history as well."),
    )
    shifts = models.TextField(
        _("shifts"),
        max_length=500,
        help_text=_(
            "One line for each shift, such as “06:00 Early”, in the plant's time. "
            "The first line starts the working day."
        ),
    )

    class Meta:
        verbose_name = _("shift rota")
        verbose_name_plural = _("shift rotas")
        constraints = [
            models.UniqueConstraint(fields=["battery", "first_day"], name="one_rota_a_day"),
            models.UniqueConstraint(
                fields=["battery"],
                condition=models.Q(first_day=None),
                name="one_first_rota",
                violation_error_message=_("This battery already has a rota with no first day."),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.battery} {self.first_day or ''}".strip()

    def clean(self) -> None:
        try:
            parse_slots(self.shifts)
        except InputError as error:
            raise ValidationError({"shifts": str(error)}) from None


def calendar_of(battery: Battery) -> Calendar:
    names = {6: gettext("Early"), 14: gettext("Late"), 22: gettext("Night")}
    rotas = {date.min: [Slot(time(hour), name) for hour, name in names.items()]}
    rotas |= {it.first_day or date.min: parse_slots(it.shifts) for it in battery.rotas.all()}
    return Calendar(battery.site.zone, sorted(rotas.items()))


class LogEntry(models.Model):
    """One line of the shift log. It never changes: a later entry corrects or answers it."""

    class Kind(models.TextChoices):
        NOTE = "note"
        STANDING = "standing"  # a note that every later shift sees, until it is closed
        CORRECTION = "correction"
        CLOSED = "closed"
        HANDED_OVER = "handed_over"
        TAKEN_OVER = "taken_over"

    battery = models.ForeignKey(Battery, models.PROTECT, related_name="log", db_index=False)
    kind = models.CharField(max_length=12, choices=Kind)
    time_ms = models.BigIntegerField(help_text="When it was written, on the plant's clock.")
    filed_ms = models.BigIntegerField(help_text="The nearest time in the shift that it is about.")
    user = models.CharField(max_length=150)
    stove = models.CharField(max_length=20, blank=True)
    text = models.TextField(blank=True)
    subject = models.ForeignKey("self", models.PROTECT, null=True, related_name="answers")
    key = models.CharField(max_length=64, unique=True, help_text="Equal for a repeated submission.")

    objects = AppendOnly.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["battery", "filed_ms"]),
            models.Index(fields=["battery", "kind"]),
        ]

    def __str__(self) -> str:
        return f"{self.user}: {self.kind}"

    def save(self, **options: Any) -> None:
        options["force_insert"] = True
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise AppendOnlyError("Log entries cannot be deleted.")


class LimitsInForce(models.Model):
    """The site's limits from one time on, so that a new limit does not rewrite old reports."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="past_limits")
    since_ms = models.BigIntegerField()
    limits = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Limits of {self.battery} from {self.since_ms}"


class Bookmark(models.Model):
    """How far `catch_up` has got with a battery."""

    battery = models.OneToOneField(Battery, models.CASCADE, primary_key=True, related_name="+")
    until_ms = models.BigIntegerField(default=0, help_text="Advice before this hour is summarised.")
    revision = models.PositiveIntegerField(default=0, help_text="When its limits were last noted.")

    def __str__(self) -> str:
        return f"{self.battery} until {self.until_ms}"


class PairSummary(models.Model):
    """How two controllers' advice compared on one stove, over one hour or one day of UTC."""

    pk = models.CompositePrimaryKey("stove_id", "pair", "hours", "start_ms")
    stove = models.ForeignKey(Stove, models.CASCADE, related_name="+", db_index=False)
    pair = models.CharField(max_length=41, help_text="Two controllers, with a space between.")
    hours = models.SmallIntegerField()
    start_ms = models.BigIntegerField()
    tally = models.BinaryField(help_text="See `agreement.Tally`.")
    episodes = models.BinaryField(default=b"", help_text="Of an hour. See `agreement.EPISODE`.")

    def __str__(self) -> str:
        return f"{self.pair} on {self.stove} from {self.start_ms}"


class ModeStretch(models.Model):
    """Time on gas in one mode under one controller. It ends with its hour at the latest."""

    pk = models.CompositePrimaryKey("stove_id", "start_ms")
    stove = models.ForeignKey(Stove, models.CASCADE, related_name="+", db_index=False)
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()
    mode = models.CharField(max_length=10)
    controller = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return f"{self.stove} in {self.mode} from {self.start_ms}"
