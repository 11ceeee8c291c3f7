from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccessConfig(AppConfig):
    name = "stoveops.access"
    verbose_name = _("Access")

    def ready(self) -> None:
        from stoveops.access import checks  # noqa: F401  (registers them)
