from django.db import models

from stoveops.plant.models import Battery


class Token(models.Model):
    """Lets a program use one battery's API and socket. Only its hash is kept."""

    battery = models.ForeignKey(Battery, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name
