"""Admin for the apps that lie below `access`, and so cannot ask who may see a battery."""

from stoveops.admin import batteries, records  # noqa: F401  (each registers its models)
