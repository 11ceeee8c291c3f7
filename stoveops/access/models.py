from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from stoveops.plant.models import Battery

VIEWER = "viewer"  # may look and do nothing, so it is no `Role`
ROLE_NAMES = {
    VIEWER: _("viewer"),
    "operator": _("operator"),
    "supervisor": _("supervisor"),
    "engineer": _("engineer"),
}


class Grant(models.Model):
    """A role on one battery. A role on every battery is membership of the group of that name."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    battery = models.ForeignKey(Battery, models.CASCADE, related_name="grants")
    role = models.CharField(max_length=20, choices=ROLE_NAMES)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "battery", "role"], name="one_grant_a_role")
        ]

    def __str__(self) -> str:
        return f"{self.role}:{self.battery.slug}"


class DirectoryAccount(models.Model):
    """Marks a user whose password and roles come from the directory."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="directory_account"
    )
    read_at = models.DateTimeField(help_text="When the directory was last asked for the roles.")

    def __str__(self) -> str:
        return str(self.user)


class Token(models.Model):
    """Lets a program use one battery's API and socket. Only its hash is kept."""

    battery = models.ForeignKey(
        Battery, models.CASCADE, related_name="tokens", verbose_name=_("battery")
    )
    name = models.CharField(_("name"), max_length=100)
    read_only = models.BooleanField(_("read-only"), default=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("token")
        verbose_name_plural = _("tokens")

    def __str__(self) -> str:
        return self.name
