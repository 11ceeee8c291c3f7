from django.contrib.admin.apps import SimpleAdminConfig


class EngineersAdminConfig(SimpleAdminConfig):
    """The admin modules load with the URLs, so that a command imports none of them."""

    default_site = "stoveops.access.admin_site.EngineersAdminSite"
