"""A site driven from outside, through its commands, as a plant would run it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.programs import free_port, running, wait_until

CHECKOUT = Path(__file__).parents[2]
MANAGE = [sys.executable, CHECKOUT / "manage.py"]


class Installation:
    program = MANAGE

    def __init__(self, home, **environment):
        self.home = Path(home)
        ours = ("DJANGO_", "STOVEOPS_", "DATABASE_URL", "REDIS_URL")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"STOVEOPS_HOME": str(home), **environment}

    def attempt(self, *arguments, stdin=""):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)

    def run(self, *arguments, stdin=""):
        """Gives the standard output of a command that must succeed."""
        result = self.attempt(*arguments, stdin=stdin)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def load_site(self, text):
        (self.home / "site.toml").write_text(text)
        self.run("load_site", self.home / "site.toml")

    def start(self, *arguments, **options):
        """A context manager for a long-running command."""
        return running([*self.program, *arguments], env=self.env, **options)

    @contextmanager
    def serving(self, command="serve", *arguments, port=None, **options):
        """Gives the URL, without a final slash, once the server answers."""
        port = port or free_port()
        url = f"http://127.0.0.1:{port}"
        with self.start(command, "--port", port, *arguments, **options) as process:
            wait_until(lambda: _answers(process, url), "the web server", seconds=180)
            yield url


def _answers(process, url):
    assert process.poll() is None, "the server has stopped"
    try:
        httpx.get(f"{url}/accounts/login/", trust_env=False)
    except httpx.TransportError:
        return False
    return True
