"""Run a Mosquitto on loopback for the simulated PLC, with TLS and a login."""

import asyncio
import getpass
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from stoveops.links.plc.credentials import LOOPBACK, Credentials, write_private

CONFIGURATION = """\
user {user}
listener {port} {host}
certfile {keys.server}
keyfile {keys.server_key}
password_file {passwords}
allow_anonymous false
set_tcp_nodelay true
log_dest stderr
log_type error
log_type information
connection_messages false
"""


def find_mosquitto() -> str | None:
    # Debian puts it in /usr/sbin, which is not on an ordinary user's path.
    return shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


@asynccontextmanager
async def run_broker(port: int, keys: Credentials) -> AsyncIterator[None]:
    program = find_mosquitto()
    if program is None:
        raise OSError("MQTT needs Mosquitto, which is not installed")
    passwords, configuration = keys.folder / "mosquitto.passwords", keys.folder / "mosquitto.conf"
    write_private(passwords, f"{keys.user}:{keys.password.read_text()}\n".encode())
    await (await asyncio.create_subprocess_exec("mosquitto_passwd", "-U", passwords)).wait()
    configuration.write_text(
        CONFIGURATION.format(
            user=getpass.getuser(), port=port, host=LOOPBACK, keys=keys, passwords=passwords
        )
    )
    broker = await asyncio.create_subprocess_exec(
        program, "-c", configuration, stderr=asyncio.subprocess.PIPE
    )
    assert broker.stderr
    try:
        last = b""
        while not last.rstrip().endswith(b"running"):
            if not (line := await broker.stderr.readline()):
                raise OSError(f"Mosquitto did not start on port {port}: {last.decode().strip()}")
            last = line
        yield
    finally:
        if broker.returncode is None:
            broker.terminate()
        await broker.communicate()
