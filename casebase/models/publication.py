"""The history of a case base. A bulk change is one publication, so it is undone as one."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery
from stoveops.speech import retold


class Subject(models.TextChoices):
    BLAST = "blastcase", _("Blast case")
    DOME = "domecase", _("Dome case")
    SETTINGS = "casesettings", _("Weights and thresholds")


class Publication(models.Model):
    """Its id is the version of the case base that it made."""

    battery = models.ForeignKey(Battery, models.CASCADE, verbose_name=_("battery"))
    time = models.DateTimeField(_("time"), default=timezone.now)
    user = models.CharField(_("user"), max_length=150)
    summary = models.TextField()
    size = models.PositiveIntegerField(_("edits"))

    class Meta:
        verbose_name, verbose_name_plural = _("published change"), _("published changes")
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.pk}: {retold(self.summary)}"


class Edit(models.Model):
    publication = models.ForeignKey(Publication, models.CASCADE, related_name="edits")
    subject = models.CharField(max_length=12, choices=Subject)
    row_id = models.BigIntegerField()
    before = models.JSONField(null=True, help_text="The changed fields. Null for a new case.")
    after = models.JSONField()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["subject", "row_id"])]

    def __str__(self) -> str:
        return f"{self.get_subject_display()} {self.row_id}"
