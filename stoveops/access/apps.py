from django.apps import AppConfig


class AccessConfig(AppConfig):
    name = "stoveops.access"

    def ready(self) -> None:
        from stoveops.access import checks  # noqa: F401  (registers them)
