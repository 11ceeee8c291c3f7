from django.db import models
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery


class ModelVersion(models.Model):
    """Something learned from a battery's history. Kept in the database, so every host has it."""

    class Kind(models.TextChoices):
        PROFILE = "profile", _("Profile")
        TWIN = "twin", _("Twin")
        POLICY = "policy", _("Policy")
        HEAT = "heat", _("Heat")
        RANKING = (
            "ranking",
            _("Ranking"),
        )  # {"controllers": [...]}: those fit to fall back on, best first

    battery = models.ForeignKey(
        Battery, models.PROTECT, related_name="model_versions", verbose_name=_("battery")
    )
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    label = models.CharField(_("label"), max_length=200, blank=True)
    card = models.JSONField(help_text="The model itself or, for a policy, its description.")
    onnx = models.BinaryField(default=b"")
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)
    created_by = models.CharField(_("created by"), max_length=150)
    active = models.BooleanField(_("active"), default=False)

    class Meta:
        verbose_name, verbose_name_plural = _("model version"), _("model versions")
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["battery", "kind"], condition=models.Q(active=True), name="one_in_service"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} v{self.pk}"
