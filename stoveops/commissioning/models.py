from datetime import timedelta
from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inference.models import ModelVersion
from stoveops.commissioning.report import Report
from stoveops.plant.models import Battery

# A working run reports every few seconds. One that is silent for this long has died.
SILENCE = timedelta(minutes=15)


class RunQuerySet(models.QuerySet["Run"]):
    def unfinished(self) -> "RunQuerySet":
        return self.filter(status__in=[Run.Status.QUEUED, Run.Status.RUNNING])

    def alive(self) -> "RunQuerySet":
        return self.unfinished().filter(heard_at__gt=timezone.now() - SILENCE)


class Run(models.Model):
    """One commissioning of a battery: its progress, then its report and what it learned."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Waiting to start")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    battery = models.ForeignKey(Battery, models.PROTECT, related_name="commissionings")
    started_by = models.CharField(max_length=150)
    started_at = models.DateTimeField(auto_now_add=True)
    since = models.DateField(null=True, help_text="The first day of history to use.")
    until = models.DateField(null=True, help_text="The last.")
    effort = models.JSONField(default=dict, help_text="Fields of the pipeline's Effort.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    stage = models.CharField(max_length=100, blank=True)
    share_done = models.FloatField(default=0)
    heard_at = models.DateTimeField(default=timezone.now)
    problem = models.TextField(blank=True)
    report_json = models.JSONField(null=True)
    seeds_msgpack = models.BinaryField(default=b"")
    versions = models.ManyToManyField(ModelVersion, related_name="commissionings")

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"commissioning {self.pk}"

    @cached_property
    def report(self) -> Report | None:
        return msgspec.convert(self.report_json, Report | None)

    @property
    def unfinished(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def silent(self) -> bool:
        return self.unfinished and self.heard_at <= timezone.now() - SILENCE

    @property
    def in_service(self) -> bool:
        versions = self.versions.all()
        return bool(versions) and all(version.active for version in versions)
