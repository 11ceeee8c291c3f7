"""The database, Redis, Celery and mail."""

import os
from typing import Any

import environ

from stoveops.process.errors import InputError
from stoveops.settings.project import STOVEOPS_HOME

env = environ.Env()

REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED = not REDIS_URL
BACKGROUND_THREADS = True  # embedded only; tests turn it off to see a task's result at once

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
        # In WAL mode only FULL flushes at every commit, and macOS's flush needs fullfsync.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
    }
else:
    DATABASES["default"]["OPTIONS"] = {
        "options": "-c synchronous_commit=on",  # a commit waits for the disk, whatever the default
        "prepare_threshold": 1,  # only plant/prepared.py's statements can be prepared
        # A host that has lost its power or its cable closes no connection.
        "connect_timeout": 3,
        "tcp_user_timeout": 5_000,  # ms
        "keepalives_idle": 2,
        "keepalives_interval": 1,
        **DATABASES["default"].get("OPTIONS", {}),
        # Under ASGI each request has a thread of its own, so only a pool reuses connections. By
        # default it keeps a caller waiting for 30 s, and backs off from reconnecting for minutes.
        "pool": {"min_size": 1, "max_size": 16, "timeout": 3, "reconnect_timeout": 1},
    }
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
CELERY_TASK_ROUTES = {
    "stoveops.control.tasks.tick": {"queue": "control"},
    # After all waiting ticks: on Redis, priority 0 goes first.
    "stoveops.control.tasks.forecast": {"queue": "control", "priority": 9},
}
CELERY_TASK_PUBLISH_RETRY = False  # the next sample queues another tick
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "socket_connect_timeout": 2,
    "socket_timeout": 3,  # a Redis that hangs must not hold up the readings
    "max_retries": 0,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # or it warns at each loss
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_DB_REUSE_MAX = 10_000
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

ALARM_EMAILS = env.list("STOVEOPS_ALARM_EMAILS", default=[])
ALARM_WEBHOOK = env.str("STOVEOPS_ALARM_WEBHOOK", "")
ALARM_PRIORITY = env.str("STOVEOPS_ALARM_PRIORITY", "medium")  # the lowest that is sent out
globals().update(env.email_url("EMAIL_URL", default="smtp://localhost:25"))
DEFAULT_FROM_EMAIL = env.str("STOVEOPS_EMAIL_FROM", "stoveops@localhost")
EMAIL_TIMEOUT = 10
