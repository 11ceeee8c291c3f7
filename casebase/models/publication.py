"""The history of a case base. A bulk change is one publication, so it is undone as one."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery


class Subject(models.TextChoices):
    BLAST = "blastcase", _("Blast case")
    DOME = "domecase", _("Dome case")
    SETTINGS = "casesettings", _("Weights and thresholds")


class Publication(models.Model):
    """Its id is the version of the case base that it made."""

    battery = models.ForeignKey(Battery, models.CASCADE)
    time = models.DateTimeField(default=timezone.now)
    user = models.CharField(max_length=150)
    summary = models.TextField()
    size = models.PositiveIntegerField(_("edits"))

    class Meta:
        ordering = ["-id"]
        verbose_name = _("published change")

    def __str__(self) -> str:
        return f"{self.pk}: {self.summary}"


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
