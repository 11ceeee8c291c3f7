from django.db import models

from stoveops.plant.models import Battery


class ModelVersion(models.Model):
    """Something learned from a battery's history. Kept in the database, so every host has it."""

    class Kind(models.TextChoices):
        PROFILE = "profile"
        TWIN = "twin"
        POLICY = "policy"
        HEAT = "heat"
        RANKING = "ranking"  # {"controllers": [...]}: those fit to fall back on, best first

    battery = models.ForeignKey(Battery, models.PROTECT, related_name="model_versions")
    kind = models.CharField(max_length=20, choices=Kind)
    label = models.CharField(max_length=200, blank=True)
    card = models.JSONField(help_text="The model itself or, for a policy, its description.")
    onnx = models.BinaryField(default=b"")
    created_at = models.DateTimeField(auto_now_add=True)
    created_by = models.CharField(max_length=150)
    active = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["battery", "kind"], condition=models.Q(active=True), name="one_in_service"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} v{self.pk}"
