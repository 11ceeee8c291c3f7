"""Django settings. A site changes them only through the environment: see docs/running.md."""

from stoveops.settings.logs import *  # noqa: F403
from stoveops.settings.project import *  # noqa: F403
from stoveops.settings.security import *  # noqa: F403
from stoveops.settings.services import *  # noqa: F403
