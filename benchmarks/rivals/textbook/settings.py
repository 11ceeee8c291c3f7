import environ

env = environ.Env()

SECRET_KEY = "only for the benchmark"
ALLOWED_HOSTS = ["127.0.0.1"]
INSTALLED_APPS = ["stoveops.plant", "inference"]
ROOT_URLCONF = "benchmarks.rivals.textbook.app"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": env.db_url("DATABASE_URL")}
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        # Without these it drops idle sockets, and cannot take a thousand of them.
        "CONFIG": {
            "hosts": [{"address": env("REDIS_URL"), "socket_timeout": 60, "max_connections": 5000}]
        },
    }
}
