from typing import Any, NoReturn

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from stoveops.speech import retold


class AppendOnlyError(TypeError):
    pass


class AppendOnly(models.QuerySet):
    def update(self, **changes: Any) -> NoReturn:
        raise AppendOnlyError("Audit entries cannot be changed.")

    def delete(self) -> NoReturn:
        raise AppendOnlyError("Audit entries cannot be deleted.")


class AuditEntry(models.Model):
    """Who did what, and why. Names are text, so an entry outlives what it speaks of."""

    time = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    user = models.CharField(_("user"), max_length=150)
    action = models.CharField(_("action"), max_length=40)
    battery = models.CharField(_("battery"), max_length=50, blank=True)
    stove = models.CharField(_("stove"), max_length=20, blank=True)
    summary = models.TextField(help_text="In English.")
    phrases = models.JSONField(null=True, help_text="The summary as sentences to translate.")
    detail = models.JSONField(_("detail"), default=dict, blank=True)

    objects = AppendOnly.as_manager()

    class Meta:
        verbose_name, verbose_name_plural = _("audit entry"), _("audit entries")
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["battery", "id"], name="audit_by_battery"),
            models.Index(fields=["battery", "action", "time"], name="audit_by_action"),
        ]

    def __str__(self) -> str:
        return retold(self.summary)

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise AppendOnlyError("Audit entries cannot be changed.")
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise AppendOnlyError("Audit entries cannot be deleted.")
