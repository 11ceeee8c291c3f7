import asyncio
import signal
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from stoveops.collector.stopping import until_stopped
from stoveops.links.config import parse_link
from stoveops.links.plc.broker import find_mosquitto
from stoveops.links.plc.console import HELP, obey
from stoveops.links.plc.credentials import Credentials
from stoveops.links.plc.layout import DEFAULT_PORTS, site_file
from stoveops.links.plc.program import Plc
from stoveops.links.plc.serving import run_process, serve
from stoveops.links.settings import LinkSettings
from stoveops.management.base import UncheckedCommand
from stoveops.process.errors import InputError
from stoveops.process.site import parse_site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DESIGNS


class Command(UncheckedCommand):
    help = "Serve a simulated battery as a PLC would, on loopback, and write its site files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--protocol",
            action="append",
            choices=DEFAULT_PORTS,
            help="May be repeated. By default all three, if Mosquitto is installed for MQTT.",
        )
        for protocol, port in DEFAULT_PORTS.items():
            parser.add_argument(f"--{protocol}-port", type=int, default=port, metavar="PORT")
        parser.add_argument("--design", choices=DESIGNS, default="demo")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--folder",
            type=Path,
            default=Path("simulated-plc"),
            help="For the site files, certificates and password.",
        )
        parser.add_argument(
            "--remote",
            action="store_true",
            help="Turn every stove to remote once, when StoveOps' heartbeat first arrives.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["seed"] < 0:
            raise InputError("--seed must not be negative.")
        protocols = options["protocol"] or list(DEFAULT_PORTS)
        if not options["protocol"] and not find_mosquitto():
            self._say("Mosquitto is not installed, so MQTT is left out.")
            protocols.remove("mqtt")
        design, keys = DESIGNS[options["design"]], Credentials(options["folder"])
        files = {
            keys.folder / f"{name}.toml": site_file(design, name, options[f"{name}_port"], keys)
            for name in protocols
        }
        simulator = SimulatedBattery(design, options["seed"], datetime.now(UTC))
        plc = Plc(simulator, design.site.limits, LinkSettings())
        plc.report = self._say
        asyncio.run(until_stopped(self._run(plc, files, keys, options["remote"])))

    async def _run(self, plc: Plc, files: dict[Path, str], keys: Credentials, remote: bool) -> None:
        async with AsyncExitStack() as servers:
            for path, text in files.items():
                link = parse_link(parse_site(text))
                assert link
                await servers.enter_async_context(serve(plc, link, keys))
                path.write_text(text, encoding="utf-8")
                self.stdout.write(f"{link.endpoint}  stoveops load_site {path}")
            self.stdout.flush()
            self._say(f"The simulated PLC is running. Stop it with Ctrl-C, or type:\n{HELP}")
            _on_each_line(lambda line: self._say(obey(plc, line)))
            if remote:
                servers.callback(asyncio.create_task(self._arm_once(plc)).cancel)
            await run_process(plc, plc.battery.site.battery.sample_seconds)

    async def _arm_once(self, plc: Plc) -> None:
        while not plc.arm(*plc.stoves):
            await asyncio.sleep(plc.timing.heartbeat_seconds)
        self._say("The heartbeat has arrived: every stove is in remote.")

    def _say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


def _on_each_line(handle: Callable[[str], None]) -> None:
    loop = asyncio.get_running_loop()

    def read() -> None:
        # Unbuffered, since a daemon thread that holds the buffer's lock aborts Python's exit.
        with suppress(OSError), open(sys.stdin.fileno(), "rb", 0, closefd=False) as typed:
            for line in typed:
                loop.call_soon_threadsafe(handle, line.decode(errors="replace"))

    # Started in the background of a terminal, a read would otherwise suspend the whole PLC.
    if hasattr(signal, "SIGTTIN"):
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    threading.Thread(target=read, daemon=True).start()
