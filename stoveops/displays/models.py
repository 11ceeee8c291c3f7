from django.db import models

from stoveops.plant.models import Battery


class Display(models.Model):
    """Lets a screen on a wall show one battery. It is no user, so it can do nothing else."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="displays")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, help_text="Of its secret.")
    created_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
