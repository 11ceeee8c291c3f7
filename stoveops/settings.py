"""Django settings. A site changes them only through the environment: see docs/running.md."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any

import environ

from stoveops.home import home_folder, secret_key
from stoveops.process.errors import InputError

env = environ.Env()
PACKAGE = Path(__file__).parent

STOVEOPS_HOME = home_folder()
REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED = not REDIS_URL
BACKGROUND_THREADS = True  # embedded only; tests turn it off to see a task's result at once

SECRET_KEY = secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("STOVEOPS_HOSTS", default=[])]
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20

INSTALLED_APPS = [
    "stoveops",
    "stoveops.demo",
    "dashboard",
    "stoveops.collector",
    "stoveops.commissioning",
    "stoveops.transfer",
    "stoveops.control",
    "inference",
    "casebase",
    "stoveops.alarms",
    "stoveops.access",
    "stoveops.plant",
    "stoveops.audit",
    "stoveops.access.admin_config.EngineersAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "import_export",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "stoveops.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": STOVEOPS_HOME / "stoveops.sqlite3"}
}
if not DATABASES["default"].get("ENGINE", "").endswith(("sqlite3", "postgresql")):
    raise InputError("DATABASE_URL must look like postgres://user@host/database, or be unset.")
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # Without IMMEDIATE, a transaction that reads and then writes fails at once with "locked".
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    # Under ASGI each request has a thread of its own, so only a pool reuses connections.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 16}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels.layers.InMemoryChannelLayer",
        "CONFIG": {"group_expiry": 2**31, "capacity": 1000},  # the default ends a feed after 24 h
    }
    if EMBEDDED
    # The core layer drops idle subscribers with redis-py 8.
    else {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL]},
    }
}

CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_TASK_ALWAYS_EAGER = EMBEDDED
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "batch"
CELERY_TASK_ROUTES = {"stoveops.control.tasks.*": {"queue": "control"}}
CELERY_TASK_PUBLISH_RETRY = False  # the next sample queues another tick
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "socket_connect_timeout": 2,
    "socket_timeout": 3,  # a Redis that hangs must not hold up the readings
    "max_retries": 0,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_DB_REUSE_MAX = 10_000
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

ALARM_EMAILS = env.list("STOVEOPS_ALARM_EMAILS", default=[])
ALARM_WEBHOOK = env.str("STOVEOPS_ALARM_WEBHOOK", "")
ALARM_PRIORITY = env.str("STOVEOPS_ALARM_PRIORITY", "medium")  # the lowest that is sent out
globals().update(env.email_url("EMAIL_URL", default="smtp://localhost:25"))
DEFAULT_FROM_EMAIL = env.str("STOVEOPS_EMAIL_FROM", "stoveops@localhost")
EMAIL_TIMEOUT = 10

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
SESSION_COOKIE_NAME = "stoveops_session"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English")]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
# A wheel carries static/ inside the package. A checkout's own folder wins over any such copy.
IN_CHECKOUT = (PACKAGE.parent / "manage.py").exists()
STATICFILES_DIRS = [
    (PACKAGE.parent if IN_CHECKOUT else PACKAGE) / "static",
    ("plotly", str(files("plotly") / "package_data")),
]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False
MEDIA_ROOT = STOVEOPS_HOME / "uploads"  # never served

IMPORT_EXPORT_IMPORT_PERMISSION_CODE = "add"
IMPORT_EXPORT_EXPORT_PERMISSION_CODE = "view"
# Its own formula escaping turns numbers into text, so casebase does that part.
IMPORT_EXPORT_ESCAPE_ILLEGAL_CHARS_ON_EXPORT = True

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
