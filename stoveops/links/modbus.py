"""Modbus TCP."""

import struct
from collections.abc import Sequence
from datetime import UTC, datetime

from pymodbus.client import AsyncModbusTcpClient
from pymodbus.constants import ExcCodes
from pymodbus.pdu import PDUexception

from stoveops.links.base import TIMEOUTS_TO_CONNECT, Link, LinkError, Raw, Scan, WriteRefusedError
from stoveops.links.registers import Block, decode, encode, plan_blocks, span
from stoveops.links.settings import ModbusSettings
from stoveops.links.tags import ModbusTag, signal_of
from stoveops.process.advice import Phrase, say
from stoveops.process.site import Site

# The device checked the request and did nothing. After any other exception, a write may have acted.
REJECTIONS = (ExcCodes.ILLEGAL_FUNCTION, ExcCodes.ILLEGAL_ADDRESS, ExcCodes.ILLEGAL_VALUE)
GATEWAY_FAILURES = (ExcCodes.GATEWAY_PATH_UNAVIABLE, ExcCodes.GATEWAY_NO_RESPONSE)
# What an analog input card reports for a broken wire or an overflow.
OVERFLOW_MARKS = {"int16": (32_767, -32_768), "uint16": (65_535,)}


class ModbusLink(Link[ModbusSettings]):
    def __init__(self, settings: ModbusSettings, site: Site) -> None:
        super().__init__(settings, site)
        self._blocks = plan_blocks(self.read_tags, settings.max_block, settings.max_gap)
        self._client = AsyncModbusTcpClient(
            settings.host,
            port=settings.port,
            timeout=settings.timeout_seconds * (TIMEOUTS_TO_CONNECT + 1),  # ours comes first
            retries=0,  # by default it sends an unanswered write four times
            reconnect_delay=0,
        )

    async def _open(self) -> None:
        if not await self._client.connect():
            raise LinkError(say("cannot connect"))

    async def _close(self) -> None:
        self._client.close()

    async def _read(self) -> Scan:
        now = datetime.now(UTC)
        found: dict[str, Raw] = {}
        for block in list(self._blocks):
            found |= await self._read_block(block)
        return Scan(now, {name: found[name] for name in self.read_tags})

    async def _read_block(self, block: Block) -> dict[str, Raw]:
        start, end = span(block)
        first = block[0][1]
        request = {
            "holding": self._client.read_holding_registers,
            "input": self._client.read_input_registers,
            "coil": self._client.read_coils,
            "discrete": self._client.read_discrete_inputs,
        }[first.table]
        self._require_connection()
        reply = await request(start, count=end - start, device_id=self.settings.device_id)
        if not isinstance(reply, PDUexception):
            words = list(map(int, reply.bits)) if first.is_single_bit else reply.registers
            if len(words) < end - start:
                raise LinkError(say("the reply is too short"))
            return {
                n: _raw(n, tag, words[tag.address - start : tag.end - start]) for n, tag in block
            }
        if reply.exception_code in GATEWAY_FAILURES:
            device = str(self.settings.device_id)
            raise LinkError(say("device {device} does not answer its gateway", device=device))
        if len(block) == 1 or reply.exception_code == ExcCodes.DEVICE_BUSY:
            return {name: Raw(problem=_describe(reply)) for name, _ in block}
        # One bad address fails a whole request, so halve it until that tag stands alone.
        halves = block[: len(block) // 2], block[len(block) // 2 :]
        self._blocks.remove(block)
        self._blocks += halves
        return await self._read_block(halves[0]) | await self._read_block(halves[1])

    async def _write(self, raw: dict[str, float]) -> None:
        tags = self.settings.tags
        names = sorted(raw, key=lambda name: tags[name].address)
        try:
            words = [word for name in names for word in encode(raw[name], tags[name])]
        except struct.error:
            raise WriteRefusedError(say("the value does not fit its register")) from None
        self._require_connection()
        reply = await self._client.write_registers(
            tags[names[0]].address, words, device_id=self.settings.device_id
        )
        if isinstance(reply, PDUexception):
            failure = WriteRefusedError if reply.exception_code in REJECTIONS else LinkError
            raise failure(_describe(reply))

    def _require_connection(self) -> None:
        if not self._client.connected:
            raise LinkError(say("the PLC closed the connection"))


def _raw(name: str, tag: ModbusTag, words: Sequence[int]) -> Raw:
    value = decode(words, tag)
    overflowed = signal_of(name) and value in OVERFLOW_MARKS.get(tag.type, ())
    return Raw(value, say("the input has overflowed") if overflowed else None)


def _describe(reply: PDUexception) -> Phrase:
    names = {code.value: code.name.lower().replace("_", " ") for code in ExcCodes}
    code = reply.exception_code
    return say(
        "Modbus exception {code:g} ({name})", code=int(code), name=names.get(code, "unknown")
    )
