from django.db import models

from stoveops.plant.models import Battery


class LinkState(models.Model):
    """Which collector holds a battery's link, and what it last read."""

    battery = models.OneToOneField(
        Battery, models.CASCADE, primary_key=True, related_name="link_state"
    )
    holder = models.CharField(max_length=100, blank=True, help_text="Empty when nobody holds it.")
    renewals = models.BigIntegerField(default=0, help_text="Rises while the holder is alive.")
    enabled_for = models.CharField(
        max_length=64, blank=True, help_text="Digest of the link section that may be written to."
    )
    points = models.BinaryField(default=b"", help_text="Every tag at the last poll.")
    polled_at = models.DateTimeField(null=True)
    missed_polls = models.BigIntegerField(default=0, help_text="Since the holder took over.")

    def __str__(self) -> str:
        return f"Link of {self.battery}"


class InjectedFault(models.Model):
    """Something that is wrong, on purpose, with a simulated battery."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="injected_faults")
    fault = models.JSONField()

    def __str__(self) -> str:
        return f"{self.fault['kind']} on {self.battery}"
