LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "stoveops": {"level": "INFO"},
        "django": {"handlers": [], "level": "WARNING"},
        # These log every failed poll. The collector logs once when a link drops.
        **{name: {"level": "CRITICAL"} for name in ("asyncua", "mqtt", "pymodbus")},
    },
}
