import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.links.registers import decode, encode, plan_blocks, span
from stoveops.links.tags import STRUCT_CODES, ModbusTag

ORDERS = {  # 123456.0 is 0x47F12000
    "ABCD": [0x47F1, 0x2000],
    "CDAB": [0x2000, 0x47F1],
    "BADC": [0xF147, 0x0020],
    "DCBA": [0x0020, 0xF147],
}
TAGS = st.builds(
    ModbusTag,
    address=st.integers(0, 400),
    type=st.sampled_from(list(STRUCT_CODES)),
    order=st.sampled_from(list(ORDERS)),
    table=st.sampled_from(["holding", "input"]),
)


@pytest.mark.parametrize("order", ORDERS)
def test_reads_and_writes_use_the_same_byte_order(order):
    tag = ModbusTag(address=0, type="float32", order=order)
    assert decode(ORDERS[order], tag) == 123456.0
    assert encode(123456.0, tag) == ORDERS[order]


@given(TAGS, st.integers(-32_768, 32_767))
def test_a_number_survives_every_type_and_order(tag, value):
    value = abs(value) if tag.type.startswith("u") else value
    assert decode(encode(value, tag), tag) == value


@given(st.dictionaries(st.text(), TAGS), st.integers(4, 125), st.integers(0, 30))
def test_blocks_hold_every_tag_once_and_fit_a_request(tags, max_block, max_gap):
    blocks = plan_blocks(tags, max_block, max_gap)
    assert sorted(name for block in blocks for name, _ in block) == sorted(tags)
    for block in blocks:
        start, end = span(block)
        assert end - start <= max_block
        assert len({tag.table for _, tag in block}) == 1
