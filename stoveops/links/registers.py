"""Numbers in Modbus registers, and the fewest requests that read them."""

import struct
from collections.abc import Sequence

from stoveops.links.tags import STRUCT_CODES, ModbusTag

Block = list[tuple[str, ModbusTag]]  # tags of one table in address order, read by one request


def decode(registers: Sequence[int], tag: ModbusTag) -> float:
    packed = struct.pack(f">{tag.size}H", *_reorder(registers, tag))
    return struct.unpack(f">{STRUCT_CODES[tag.type]}", packed)[0]


def encode(value: float, tag: ModbusTag) -> list[int]:
    """Raises struct.error for a value that does not fit the type."""
    packed = struct.pack(f">{STRUCT_CODES[tag.type]}", value if tag.is_float else round(value))
    return _reorder(struct.unpack(f">{tag.size}H", packed), tag)


def _reorder(registers: Sequence[int], tag: ModbusTag) -> list[int]:
    """Between the tag's order and big-endian. It is its own inverse, so reads and writes agree."""
    if tag.order in ("CDAB", "DCBA"):
        registers = registers[::-1]
    if tag.order in ("BADC", "DCBA"):
        return [(word & 0xFF) << 8 | word >> 8 for word in registers]
    return list(registers)


def plan_blocks(tags: dict[str, ModbusTag], max_block: int, max_gap: int) -> list[Block]:
    blocks: list[Block] = []
    for name, tag in sorted(tags.items(), key=lambda item: (item[1].table, item[1].address)):
        if blocks and blocks[-1][0][1].table == tag.table:
            start, end = span(blocks[-1])
            if tag.address - end <= max_gap and tag.end - start <= max_block:
                blocks[-1].append((name, tag))
                continue
        blocks.append([(name, tag)])
    return blocks


def span(block: Block) -> tuple[int, int]:
    return block[0][1].address, max(tag.end for _, tag in block)
