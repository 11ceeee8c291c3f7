from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery

# Forecasts, cases and shift reports are made from the last few days' rows.
MIN_DAYS = 7
MAX_DAYS = 36_500


class Backup(models.Model):
    """A backup that was made of this site, for the health page."""

    taken_at = models.DateTimeField(db_index=True)
    size = models.BigIntegerField(help_text="In bytes.")

    def __str__(self) -> str:
        return f"Backup of {self.taken_at:%Y-%m-%d %H:%M}"


class Retention(models.Model):
    """How long a battery keeps one kind of data. Without one, it is kept for ever."""

    class Kind(models.TextChoices):
        READINGS = "readings", _("Raw readings")
        ADVICE = "advice", _("Each controller's advice at each sample")
        COMMANDS = "commands", _("Steps written to the valves")

    battery = models.ForeignKey(Battery, models.CASCADE, verbose_name=_("battery"), db_index=False)
    kind = models.CharField(_("kind of data"), max_length=20, choices=Kind)
    days = models.PositiveIntegerField(
        _("days to keep"),
        validators=[MinValueValidator(MIN_DAYS), MaxValueValidator(MAX_DAYS)],
        help_text=_("Older rows are deleted for good. The next page says how many."),
    )
    in_force = models.BooleanField(_("in force"), default=True)
    set_by = models.CharField(_("set by"), max_length=150)
    set_at = models.DateTimeField(_("set at"), default=timezone.now)
    deleted = models.BigIntegerField(_("rows deleted so far"), default=0)

    class Meta:
        verbose_name = _("retention period")
        verbose_name_plural = _("retention periods")
        constraints = [
            models.UniqueConstraint(fields=["battery", "kind"], name="one_period_a_kind")
        ]

    def __str__(self) -> str:
        return f"{self.battery}: {self.get_kind_display()}"
