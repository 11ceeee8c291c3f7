from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class CasebaseConfig(AppConfig):
    name = "casebase"
    verbose_name = _("Case base")
