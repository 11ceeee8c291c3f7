"""What the project is made of: apps, templates, languages and files."""

from importlib.util import find_spec
from pathlib import Path

from stoveops.home import home_folder


def _folder_of(library: str) -> Path:
    """Without importing it, which every command would pay for."""
    return Path(find_spec(library).origin).parent  # type: ignore[union-attr, arg-type]


PACKAGE = Path(__file__).parent.parent
STOVEOPS_HOME = home_folder()
INSTALLED_APPS = [
    "stoveops",
    "stoveops.demo",
    "dashboard",
    "stoveops.upkeep",
    "stoveops.shifts",
    "stoveops.pacing",
    "stoveops.collector",
    "stoveops.commissioning",
    "stoveops.transfer",
    "stoveops.control",
    "inference",
    "casebase",
    "stoveops.alarms",
    "stoveops.displays",
    "stoveops.access",
    "stoveops.plant",
    "stoveops.audit",
    "stoveops.access.admin_config.EngineersAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "import_export",
]
# Run for each live battery, in this order: see control/chores.py.
CHORES = [
    "stoveops.control.summaries.summarise",
    "stoveops.shifts.catch_up.catch_up",
    "stoveops.pacing.judging.follow_trials",
    "stoveops.upkeep.pruning.prune",  # last, since the others read what it deletes
]
ROOT_URLCONF = "stoveops.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_folder_of("ninja") / "templates"],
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

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 400 * 86_400  # as long as a browser allows
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
# A wheel carries static/ inside the package. A checkout's own folder wins over any such copy.
IN_CHECKOUT = (PACKAGE.parent / "manage.py").exists()
STATICFILES_DIRS = [
    (PACKAGE.parent if IN_CHECKOUT else PACKAGE) / "static",
    ("plotly", str(_folder_of("plotly") / "package_data")),
    _folder_of("ninja") / "static",
]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False
MEDIA_ROOT = STOVEOPS_HOME / "uploads"  # never served

# Its own formula escaping turns numbers into text, so casebase does that part.
IMPORT_EXPORT_ESCAPE_ILLEGAL_CHARS_ON_EXPORT = True
