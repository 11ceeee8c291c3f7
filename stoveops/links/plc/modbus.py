"""Serve the simulated PLC over Modbus TCP."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from stoveops.links.plc.layout import wire_value
from stoveops.links.plc.program import Plc
from stoveops.links.registers import decode, encode
from stoveops.links.settings import ModbusSettings
from stoveops.links.tags import is_written

READ_HOLDING, WRITE_MULTIPLE = 3, 16


@asynccontextmanager
async def serve_modbus(plc: Plc, link: ModbusSettings) -> AsyncIterator[None]:
    size = max(tag.end for tag in link.tags.values())
    registers = SimData(0, count=size, datatype=DataType.REGISTERS)
    device = SimDevice(link.device_id, [registers], action=partial(_answer, plc, link))
    server = ModbusTcpServer(device, address=(link.host, link.port))
    if not await server.listen():
        raise OSError(f"cannot listen on {link.host}:{link.port}")
    try:
        yield
    finally:
        await server.shutdown()


async def _answer(
    plc: Plc,
    link: ModbusSettings,
    function: int,
    _first_address: int,
    address: int,
    count: int,
    registers: list[int],
    written: list[int] | list[bool] | None,
) -> ExcCodes | None:
    end = address + count
    tags = {n: tag for n, tag in link.tags.items() if tag.address < end and address < tag.end}
    if function == READ_HOLDING:
        if plc.broken & tags.keys():
            return ExcCodes.ILLEGAL_ADDRESS
        image = plc.image()
        for name, tag in tags.items():
            value = wire_value(image.get(name))
            registers[tag.address : tag.end] = encode(math.nan if value is None else value, tag)
        return None
    if function != WRITE_MULTIPLE or not written:
        return ExcCodes.ILLEGAL_FUNCTION
    whole_tags = sum(tag.size for tag in tags.values()) == count and all(
        address <= tag.address and tag.end <= end for tag in tags.values()
    )
    if not whole_tags or not all(map(is_written, tags)):
        return ExcCodes.ILLEGAL_ADDRESS
    plc.write(
        {n: decode(written[t.address - address : t.end - address], t) for n, t in tags.items()}
    )
    return None
