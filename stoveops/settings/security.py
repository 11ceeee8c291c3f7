"""Who may come in, and what guards each request."""

import os
from datetime import timedelta
from importlib.util import find_spec

import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE

from stoveops.home import secret_key

env = environ.Env()


def _listed(variable: str) -> list[str]:
    return env.str(variable, "").replace(",", " ").split()


SECRET_KEY = secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_listed("STOVEOPS_HOSTS")]
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20

# The server takes a client's address and scheme from the X-Forwarded- headers of these alone.
TRUSTED_PROXIES = _listed("STOVEOPS_PROXIES") or ["127.0.0.1", "::1"]
BEHIND_TLS = env.bool("STOVEOPS_TLS", default=False)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = BEHIND_TLS
SECURE_HSTS_SECONDS = int(timedelta(days=365).total_seconds()) if BEHIND_TLS else 0

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "stoveops.access.middleware.ContentPolicyMiddleware",
    "stoveops.access.sessions.SharedConsoleSessionMiddleware",
    "dashboard.language.PagesOnlyLocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "stoveops.access.middleware.RoleRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # plotly writes its styles into the page
        "img-src": [SELF, "data:", "blob:"],  # and makes a chart's picture from these
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
SESSION_COOKIE_NAME = "stoveops_session"

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
DIRECTORY_FILE = env.str("STOVEOPS_LDAP", "")
DIRECTORY_PASSWORD = os.environ.get("STOVEOPS_LDAP_PASSWORD", "")  # `env` would expand a leading $
if DIRECTORY_FILE and find_spec("django_auth_ldap"):  # else a system check says what to install
    AUTHENTICATION_BACKENDS.append("stoveops.access.directory.DirectoryBackend")

# A control room shares an address, so only the name that was mistyped there waits, and not long.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "stoveops.access.throttle.counted_name"
AXES_CLIENT_IP_CALLABLE = "stoveops.access.throttle.counted_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=2)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_SENSITIVE_PARAMETERS = ["username"]  # it may be a misplaced password; the address is logged
SILENCED_SYSTEM_CHECKS = ["axes.W002"]  # the login form tells of a lock-out, not their middleware
