"""The folder that holds a site's SQLite file, secret key and uploads."""

import os
import secrets
from pathlib import Path

SECRET_KEY_FILE = "secret_key"


def home_folder() -> Path:
    return Path(os.environ.get("STOVEOPS_HOME") or "~/.stoveops").expanduser().absolute()


def prepare_home() -> None:
    """Create the folder and the secret key, for the owner's eyes only, unless they exist."""
    home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    key_file = home_folder() / SECRET_KEY_FILE
    if not secret_key():
        key_file.touch(mode=0o600)
        key_file.write_text(secrets.token_urlsafe(50))


def secret_key() -> str:
    """The key, or an empty string before `init`."""
    key_file = home_folder() / SECRET_KEY_FILE
    stored = key_file.read_text().strip() if key_file.exists() else ""
    return os.environ.get("STOVEOPS_SECRET_KEY") or stored


def switch_to_demo_home() -> None:
    """Keep the demo in a folder of its own, away from any real database or Redis."""
    os.environ["STOVEOPS_HOME"] = str(home_folder() / "demo")
    for name in ("DATABASE_URL", "REDIS_URL", "STOVEOPS_SECRET_KEY"):
        os.environ.pop(name, None)
