from stoveops.access.admin import tokens, users  # noqa: F401  (each registers its models)
