from django.contrib.admin.apps import AdminConfig


class EngineersAdminConfig(AdminConfig):
    default_site = "stoveops.access.admin_site.EngineersAdminSite"
