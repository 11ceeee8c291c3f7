"""Run the simulated PLC and its servers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from stoveops.links.plc.broker import run_broker
from stoveops.links.plc.credentials import Credentials
from stoveops.links.plc.modbus import serve_modbus
from stoveops.links.plc.mqtt import serve_mqtt
from stoveops.links.plc.opcua import serve_opcua
from stoveops.links.plc.program import Plc
from stoveops.links.settings import LinkSettings, ModbusSettings, MqttSettings, OpcUaSettings


@asynccontextmanager
async def serve(plc: Plc, link: LinkSettings, keys: Credentials) -> AsyncIterator[None]:
    """Be the other end of `link`."""
    match link:
        case ModbusSettings():
            async with serve_modbus(plc, link):
                yield
        case OpcUaSettings():
            async with serve_opcua(plc, link, keys):
                yield
        case MqttSettings():
            async with run_broker(link.broker_port, keys), serve_mqtt(plc, link):
                yield


async def run_process(plc: Plc, step_seconds: float) -> None:
    """Advance the simulator for ever, without drifting from the clock."""
    due = monotonic()
    while True:
        due += step_seconds
        await asyncio.sleep(due - monotonic())
        plc.step()
