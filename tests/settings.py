"""The product's settings, kept away from any real site that the environment points at."""

import atexit
import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="stoveops-test-")
atexit.register(_home.cleanup)
os.environ |= {"STOVEOPS_HOME": _home.name, "STOVEOPS_SECRET_KEY": "only for tests" * 3}
os.environ.pop("REDIS_URL", None)
os.environ.pop("DATABASE_URL", None)
if os.environ.get("TEST_DATABASE") == "postgresql":
    os.environ["DATABASE_URL"] = "postgres://stoveops@127.0.0.1/postgres"  # conftest sets the port

from stoveops.settings import *  # noqa: E402, F403
from stoveops.settings import DATABASES  # noqa: E402

os.environ.pop("DATABASE_URL", None)
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads meet the same locking as in service.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home.name}/test.sqlite3"}
BACKGROUND_THREADS = False
CELERY_TASK_EAGER_PROPAGATES = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
