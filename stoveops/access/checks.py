"""System checks. `serve`, `collect` and `worker` run them first, and an error stops them."""

import stat
from collections.abc import Iterator
from importlib.util import find_spec
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import connection
from django.http.request import split_domain_port

from stoveops.home import SECRET_KEY_FILE
from stoveops.process.errors import InputError

LEAST_KEY_CHARACTERS = 32
LEAST_DIFFERENT_CHARACTERS = 8
LOOPBACK = {"localhost", "127.0.0.1", "::1", "[::1]"}

Problems = Iterator[checks.CheckMessage]


@checks.register(checks.Tags.security)
def debug(**options: Any) -> Problems:
    if settings.DEBUG:
        yield checks.Error(
            "DEBUG is on, so an error page would show the site's secrets.",
            "Unset DJANGO_SETTINGS_MODULE, or turn DEBUG off in the module that it names.",
            id="stoveops.E001",
        )


@checks.register(checks.Tags.security)
def secret_key(**options: Any) -> Problems:
    # Before `init` it is empty, and `settings` would raise.
    key = settings._wrapped.SECRET_KEY  # type: ignore[misc]
    if key and (len(key) < LEAST_KEY_CHARACTERS or len(set(key)) < LEAST_DIFFERENT_CHARACTERS):
        yield checks.Error(
            f"The secret key is easy to guess: it needs {LEAST_KEY_CHARACTERS} random characters.",
            "Unset STOVEOPS_SECRET_KEY and run `stoveops init`, which makes one. For several "
            "hosts, set it to the output of `openssl rand -hex 32`.",
            id="stoveops.E002",
        )
    file = settings.STOVEOPS_HOME / SECRET_KEY_FILE
    if file.exists() and file.stat().st_mode & stat.S_IROTH:
        yield checks.Error(
            "Every user of this machine may read the secret key.",
            f"Run `chmod 600 {file}`.",
            id="stoveops.E003",
        )


@checks.register(checks.Tags.security)
def hosts(**options: Any) -> Problems:
    for host in settings.ALLOWED_HOSTS:
        if split_domain_port(host) != (host.lower(), ""):
            yield checks.Error(
                f"STOVEOPS_HOSTS holds {host!r}, which is not the name of a host.",
                "List the names that browsers use, with no `*`, scheme or port: "
                "STOVEOPS_HOSTS=stoves.plant.example,10.0.0.5",
                id="stoveops.E004",
            )
    if not settings.BEHIND_TLS and set(settings.ALLOWED_HOSTS) - LOOPBACK - {"testserver"}:
        yield checks.Warning(
            "The site is open to a network without TLS, so passwords and tokens cross it in clear.",
            "Put a TLS proxy in front of it, and set STOVEOPS_TLS=1.",
            id="stoveops.W001",
        )


@checks.register(checks.Tags.security)
def proxies(**options: Any) -> Problems:
    for proxy in settings.TRUSTED_PROXIES:
        try:
            usable = ip_network(proxy).prefixlen > 0
        except ValueError:
            usable = False
        if not usable:
            yield checks.Error(
                f"STOVEOPS_PROXIES holds {proxy!r}, which is not one address or network.",
                "List only your proxies, such as 10.0.0.7 or 172.18.0.0/16. Whoever is listed may "
                "claim any client's address, and so escape the limit on wrong passwords.",
                id="stoveops.E005",
            )


@checks.register(checks.Tags.security)
def redis(**options: Any) -> Problems:
    url = urlsplit(settings.REDIS_URL)
    if url.hostname and url.hostname not in LOOPBACK and not url.password:
        yield checks.Warning(
            "Redis is on a network with no password, so whoever reaches it can queue tasks.",
            "Set `requirepass` in Redis, and REDIS_URL=redis://:PASSWORD@HOST:6379/0.",
            id="stoveops.W002",
        )


@checks.register(checks.Tags.security)
def directory(**options: Any) -> Problems:
    if not settings.DIRECTORY_FILE:
        return
    if not find_spec("django_auth_ldap"):
        yield checks.Error(
            "STOVEOPS_LDAP is set, but directory login is not installed.",
            "Run `pip install 'stoveops[ldap]'`, or unset STOVEOPS_LDAP.",
            id="stoveops.E006",
        )
        return
    from stoveops.access.directory_file import read_directory_file  # which needs the extra

    try:
        read_directory_file()
    except InputError as error:
        yield checks.Error(str(error), "Mend the file, or unset STOVEOPS_LDAP.", id="stoveops.E007")


@checks.register(checks.Tags.database)
def durability(**options: Any) -> Problems:
    """Only `check --database default` asks: a service must start while its database is away."""
    if not options.get("databases") or connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SHOW fsync")
        if cursor.fetchone() != ("on",):
            yield checks.Warning(
                "PostgreSQL's fsync is off, so a power cut can lose stored readings.",
                "Set `fsync = on` in postgresql.conf.",
                id="stoveops.W003",
            )
