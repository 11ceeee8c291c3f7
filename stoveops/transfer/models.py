from datetime import timedelta

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery, Stove

# A running import reports every second or so. A large worksheet loads in one long step.
SILENT_FOR = timedelta(minutes=2)


class ImportRun(models.Model):
    """One file's way into a battery's history."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Not started")
        QUEUED = "queued", _("Queued")
        READING = "reading", _("Reading the file")
        STORING = "storing", _("Storing")
        CHECKED = "checked", _("Checked, nothing stored")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        UNDOING = "undoing", _("Being undone")
        UNDONE = "undone", _("Undone")

    BUSY = (Status.QUEUED, Status.READING, Status.STORING, Status.UNDOING)

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="imports")
    user = models.CharField(max_length=150)
    file_name = models.CharField(max_length=255)
    upload = models.FileField(upload_to="history", blank=True, help_text="Kept until it is in.")
    preview = models.JSONField(null=True)
    tag_map = models.JSONField(default=dict)
    options = models.JSONField(default=dict)
    dry_run = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    attempt = models.PositiveIntegerField(default=0, help_text="Only the newest may write.")
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    report = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    heard_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Import {self.pk}: {self.file_name}"

    @property
    def interrupted(self) -> bool:
        """Its process was killed, or no worker has taken it up."""
        return self.status in self.BUSY and timezone.now() - self.heard_at > SILENT_FOR

    @property
    def busy(self) -> bool:
        return self.status in self.BUSY and not self.interrupted

    @property
    def can_start(self) -> bool:
        return bool(self.upload) and not self.busy

    @property
    def state(self) -> str:
        stopped = self.interrupted and self.status != self.Status.QUEUED
        return str(_("Interrupted") if stopped else self.Status(self.status).label)

    def set_choices(self, tag_map: msgspec.Struct, options: msgspec.Struct) -> None:
        self.tag_map, self.options = msgspec.to_builtins(tag_map), msgspec.to_builtins(options)


class Claim(models.Model):
    """The cells that an import holds in a stretch of readings: see `historian.merge`."""

    run = models.ForeignKey(ImportRun, models.CASCADE, related_name="claims")
    stove = models.ForeignKey(Stove, models.CASCADE, db_index=False)
    first_ms = models.BigIntegerField()
    last_ms = models.BigIntegerField()
    packed = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["stove", "first_ms"])]

    def __str__(self) -> str:
        return f"Claim of import {self.run_id}"


class SavedMap(models.Model):
    """The tag map that a battery's imports use unless they are given another."""

    battery = models.OneToOneField(Battery, models.CASCADE, related_name="saved_map")
    tag_map = models.JSONField()

    def __str__(self) -> str:
        return f"Tag map of {self.battery}"
