"""Against a server that shares no code with our client library."""

import asyncio
import re
import subprocess
from pathlib import Path

import pytest

from stoveops.links.base import WriteRefusedError
from stoveops.links.handshake import command_values
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase
from tests.links.sites import MODBUS, WRITABLE, site_text, understood
from tests.support.plc import link_to, scan_of
from tests.support.programs import find_program, free_port, running

MEASUREMENTS = """
"S1.dome_temp" = { address = 10, type = "float32" }
"S1.dome_temp_2" = { address = 12, type = "float32", order = "CDAB" }
"S2.dome_temp" = { address = 14, type = "float32", order = "BADC" }
"S3.dome_temp" = { address = 16, type = "float32", order = "DCBA" }
"S2.gas_flow" = { address = 18, type = "int16", scale = 10 }
"S2.air_flow" = { address = 39, type = "float32" }
"S2.gas_valve" = { address = 30 }
"S2.blast_flow" = { address = 0, type = "int32", table = "input" }
"S2.on_blast" = { address = 5, table = "coil" }
"S2.on_gas" = { address = 4, table = "coil" }
"S3.bottled" = { address = 6, table = "discrete" }
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    program, port = tmp_path_factory.mktemp("libmodbus") / "server", free_port()
    source = Path(__file__).with_name("libmodbus_server.c")
    built = subprocess.run([find_program("cc"), source, "-lmodbus", "-o", program])
    if built.returncode:
        pytest.skip("libmodbus-dev is not installed")
    with running([program, port], stdout=subprocess.PIPE, text=True) as process, process.stdout:
        assert process.stdout.readline() == "ready\n"
        yield f"{MODBUS}\nport = {port}\ntimeout_seconds = 20", process.stdout


def write(text, target):
    async def send():
        async with link_to(text) as link:
            await link.write(command_values("S1", target, 105, 7))

    asyncio.run(send())


def test_every_table_type_and_order_is_read_around_a_bad_address(server):
    text = site_text(WRITABLE + MEASUREMENTS, server[0])
    points, readings = understood(text, scan_of(text))
    assert [point.value for name, point in points.items() if "dome" in name] == [1283.25] * 4
    assert (readings["S1"].gas_valve, points["S1.remote"].value) == (51.5, 1)
    assert [r.phase for r in readings.values()] == [Phase.ON_GAS, Phase.ON_BLAST, Phase.BOTTLED]
    assert (readings["S2"].blast_flow, readings["S2"].gas_valve) == (204_000, 0)
    assert readings["S2"].bad == ("gas_flow", "air_flow")
    assert "illegal address" in str(points["S2.air_flow"].problem)


def test_a_command_arrives_whole_and_in_its_word_order(server):
    write(site_text(WRITABLE, server[0]), Valves(52.5))
    assert server[1].readline() == "52.5 105 7\n"


def test_a_write_to_a_missing_register_is_a_refusal(server):
    with pytest.raises(WriteRefusedError, match="illegal address"):
        write(
            site_text(re.sub(r"address = 2(\d)", r"address = 9\1", WRITABLE), server[0]),
            Valves(52.5),
        )
    server[1].readline()
