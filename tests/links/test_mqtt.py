import asyncio
import json
import ssl
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import aiomqtt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.links.base import LinkError, Raw
from stoveops.links.payloads import extract
from stoveops.links.plc.broker import run_broker
from stoveops.links.tags import MqttTag
from tests.links.sites import site_text, understood
from tests.support.plc import Background, keys, link_to, scan_of
from tests.support.programs import find_program, free_port

BERLIN = ZoneInfo("Europe/Berlin")
NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
TAGS = """
"S1.dome_temp" = { topic = "old", field = "dome" }
"S1.waste_gas_temp" = { topic = "undated" }
"S1.gas_valve" = { topic = "live", field = "valves.0.v", quality = "valves.0.q" }
"S1.air_valve" = { topic = "live", field = "valves.1.v", quality = "valves.1.q" }
"S1.gas_flow" = { topic = "live", field = "absent" }
"S1.air_flow" = { topic = "garbage", field = "flow" }
"S1.gas_pressure" = { topic = "early", field = "p" }
"""


@pytest.fixture(scope="module")
def port():
    find_program("mosquitto")
    port = free_port()
    with Background() as background, background.within(run_broker(port, keys())):
        yield port


def site_for(port, authority=None, password=None):
    link = f"""protocol = "mqtt"\nhost = "127.0.0.1"\nport = {port}\ntimeout_seconds = 20
    ca_certificate = "{authority or keys().server}"
    user = "{keys().user}"\npassword = {{ file = "{password or keys().password}" }}"""
    return site_text(TAGS, link)


def test_only_what_is_recent_and_marked_good_counts(port):
    async def exchange():
        tls = ssl.create_default_context(cafile=keys().server)
        login = {"username": keys().user, "password": keys().password.read_text()}
        async with aiomqtt.Client("127.0.0.1", port, tls_context=tls, **login) as plant:
            await plant.publish("old", json.dumps({"dome": 1300, "time": str(NOON)}), 1, True)
            await plant.publish("undated", "250", 1, True)
            async with link_to(site_for(port)) as link:
                await plant.publish("garbage", b"\xff{", 1)
                await plant.publish("early", json.dumps({"p": 8, "time": time.time() + 600}), 1)
                sent = datetime.now(UTC) - timedelta(seconds=1)
                valves = [{"v": 51.5, "q": "Good"}, {"v": 60, "q": "Bad"}]
                await plant.publish("live", json.dumps({"valves": valves, "time": str(sent)}), 1)
                while (scan := await link.read()).tags["S1.gas_valve"].value is None:
                    await asyncio.sleep(0.01)
                return sent, scan

    sent, scan = asyncio.run(exchange())
    points, _ = understood(site_for(port), scan)
    assert scan.time == sent
    assert {
        name: str(point.problem) if point.problem else point.value for name, point in points.items()
    } == {
        "S1.dome_temp": "stale, or the source's clock is behind",
        "S1.waste_gas_temp": "a retained message without a time",
        "S1.gas_valve": 51.5,
        "S1.air_valve": "the source marks it as bad",
        "S1.gas_flow": "no message has this tag",
        "S1.air_flow": "the message is not JSON",
        "S1.gas_pressure": "the source's clock is ahead",
    }


def test_a_broker_with_another_certificate_is_refused(port):
    with pytest.raises(LinkError, match="certificate verify failed"):
        scan_of(site_for(port, authority=keys("other").server))


def test_a_wrong_password_is_refused(port):
    with pytest.raises(LinkError, match="Not authorized"):
        scan_of(site_for(port, password=keys("other").password))


@pytest.mark.parametrize(
    "stamp",
    ["2026-01-05T12:00:00Z", "2026-01-05 13:00:00", NOON.timestamp(), NOON.timestamp() * 1000],
)
def test_times_are_read_as_gateways_write_them(stamp):
    tag = MqttTag(topic="t", field="Line1.Stove1.Dome")
    found = extract({"Line1.Stove1.Dome": 1300, "time": stamp}, tag, "time", BERLIN)
    assert found == Raw(1300, None, NOON)


DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "time", "0"]), inner),
    max_leaves=6,
)


@given(DOCUMENTS, DOCUMENTS, st.sampled_from(["a", "a.0", "a.a.time"]))
def test_no_payload_gives_more_than_a_single_value(value, stamp, field):
    found = extract({"a": value, "time": stamp}, MqttTag(topic="t", field=field), "time", BERLIN)
    assert found is None or isinstance(found.value, int | float | str | None)
