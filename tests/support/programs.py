"""Start real servers on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def find_program(name):
    folders = [*os.get_exec_path(), "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return found or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def lasting_port():
    """One that stays free while its server is down, since the system hands out only higher ones."""
    while True:
        port = 20_000 + secrets.randbelow(12_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_until(condition, what="the condition", seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(pause)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, stop=signal.SIGTERM, **options):
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def redis_command(port):
    return [find_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]


@contextmanager
def redis_server(port=None):
    """Gives its URL."""
    port = port or free_port()
    with running(redis_command(port), stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir()):
        wait_until(lambda: is_listening(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"


def create_postgres(folder, port):
    """Make a cluster unless the folder has one. Gives the command to serve it, and Popen options.

    The user `stoveops` needs no password.
    """
    initdb, options = Path(find_program("initdb")).resolve(), {"cwd": folder}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        options["user"] = "nobody"
        shutil.chown(folder, "nobody")
    create = [initdb, "-D", "data", "-U", "stoveops", "-A", "trust", "-E", "UTF8", "--no-sync"]
    if not Path(folder, "data").exists():
        subprocess.run([*create, "--locale=C"], check=True, **QUIET, **options)
    serve = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
    return serve, options


def postgres_is_ready(port):
    ask = Path(find_program("initdb")).resolve().with_name("pg_isready")
    command = [ask, "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "stoveops", "-d", "postgres"]
    return is_listening(port) and subprocess.run(command).returncode == 0


@contextmanager
def postgres_server(durable=False, kept_in=None):
    """Gives its port. Its data is thrown away, unless it is `kept_in` a folder."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="stoveops-pg-") as passing:
        (folder := Path(kept_in or passing)).mkdir(exist_ok=True)
        serve, options = create_postgres(folder, port)
        with running([*serve, *([] if durable else ["-F"])], signal.SIGINT, **QUIET, **options):
            wait_until(lambda: postgres_is_ready(port), "PostgreSQL")
            yield port


def new_database(port):
    """Gives the URL of an empty database on that server."""
    import psycopg

    name = f"site_{time.monotonic_ns()}"
    with psycopg.connect(f"postgres://stoveops@127.0.0.1:{port}/postgres", autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name}")
    return f"postgres://stoveops@127.0.0.1:{port}/{name}"
