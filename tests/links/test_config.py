from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from stoveops.links.config import PROTOCOLS, parse_link
from stoveops.links.secret import Secret
from stoveops.process.errors import InputError
from stoveops.process.site import parse_site
from tests.links.sites import MODBUS, WRITABLE, parsed, site_text
from tests.support.plant import SITE_FILE

DOME = '"S1.dome_temp" = { address = 0 }'
NODE = '"S1.dome_temp" = { node = "ns=2;s=Dome" }'
TOPIC = '"S1.dome_temp" = { topic = "stoves" }'
OPEN_OPCUA = 'protocol = "opcua"\nsecurity = "none"\nurl = "opc.tcp://127.0.0.1:4840"'
MQTT = 'protocol = "mqtt"\nhost = "127.0.0.1"'


def test_a_site_needs_no_link():
    assert parse_link(parse_site(SITE_FILE)) is None


def test_only_a_link_with_the_whole_handshake_can_write():
    assert not parsed(DOME).can_write
    assert parsed(WRITABLE).can_write


def test_mqtt_uses_tls_unless_told_otherwise():
    assert parsed(TOPIC, MQTT).broker_port == 8883
    assert parsed(TOPIC, f"{MQTT}\ntls = false").broker_port == 1883


@pytest.mark.parametrize(
    ("tags", "link", "cause"),
    [
        (DOME, 'protocol = "profibus"', "one of modbus, opcua, mqtt, simulated"),
        (DOME, 'protocol = "modbus"', "host"),
        (DOME, f"{MODBUS}\nprot = 502", "prot"),
        ("", MODBUS, "no measurement"),
        ("S1.dome_temp = { address = 0 }", MODBUS, "in quotes"),
        ('"S1.dome_tmp" = { address = 0 }', MODBUS, 'Did you mean "S1.dome_temp"'),
        ('"S1.dome_temp" = { address = 0, order = "ABDC" }', MODBUS, "S1.dome_temp.*ABDC"),
        ('"S1.dome_temp" = { address = 65535, type = "float32" }', MODBUS, "last register"),
        ('"S1.dome_temp" = { address = 0, scale = nan }', MODBUS, "scale"),
        ('"S1.dome_temp" = { address = 0, unit = "bar" }', MODBUS, "not a unit of dome_temp"),
        ('"S1.phase" = { address = 0, scale = 0.1 }', MODBUS, "no unit or scaling"),
        (WRITABLE.replace('"S1.remote"', "#"), MODBUS, "also needs these tags: S1.remote"),
        (WRITABLE.replace("address = 23", "address = 24"), MODBUS, "adjacent"),
        (WRITABLE.replace("address = 1 ", "address = 21 "), MODBUS, "overlap"),
        (WRITABLE.replace('20, type = "float32"', "21"), MODBUS, "signed integer"),
        (WRITABLE, f"{MODBUS}\nwatchdog_seconds = 5", "at least 3 times"),
        (WRITABLE, f"{MODBUS}\nwatchdog_seconds = 60", "watchdog_seconds"),
        (NODE, OPEN_OPCUA.replace('security = "none"', ""), "server_certificate"),
        (NODE, OPEN_OPCUA.replace("opc.tcp", "http"), "opc.tcp://"),
        (NODE.replace("ns=2;s=", ""), OPEN_OPCUA, "node"),
        (TOPIC.replace("stoves", "stoves/#"), MQTT, "spelled out"),
        ("", 'protocol = "simulated"\ndesign = "large"', "needs stoves"),
    ],
)
def test_a_mistake_is_named(tags, link, cause):
    with pytest.raises(InputError, match=cause):
        parsed(tags, link)


@pytest.mark.parametrize(
    "link",
    [
        f'{OPEN_OPCUA}\nuser = "me"\npassword = "hunter2"',
        f'{OPEN_OPCUA}\nuser = "me"\npassword = {{ value = "hunter2" }}',
        f'{OPEN_OPCUA}\nprivate_key_password = "hunter2"',
        f'{OPEN_OPCUA}\nprivate_key = "-----BEGIN PRIVATE KEY----- hunter2"',
        OPEN_OPCUA.replace("//", "//me:hunter2@"),
    ],
)
def test_a_secret_in_the_file_is_refused_and_not_repeated(link):
    with pytest.raises(InputError) as refusal:
        parsed(NODE, link)
    assert "hunter2" not in str(refusal.value)


def test_secrets_come_from_the_environment_or_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("PLC_PASSWORD", "from env")
    (tmp_path / "password").write_bytes(b"from file \r\n")
    assert Secret(env="PLC_PASSWORD").reveal() == "from env"
    assert Secret(file=str(tmp_path / "password")).reveal() == "from file "
    with pytest.raises(InputError, match="UNSET_PASSWORD is not set"):
        Secret(env="UNSET_PASSWORD").reveal()


KEYS = st.sampled_from(
    sorted({name for kinds in PROTOCOLS.values() for k in kinds for name in k.__struct_fields__})
)
VALUES = st.recursive(
    st.integers() | st.floats() | st.booleans() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=3,
)


@given(st.sampled_from([(WRITABLE, MODBUS), (NODE, OPEN_OPCUA), (TOPIC, MQTT)]), st.data())
def test_any_wrong_value_is_an_input_error_and_never_a_crash(base, data):
    site = parse_site(site_text(*base))
    table = data.draw(st.sampled_from([site.link, *site.link["tags"].values()]))
    table[data.draw(KEYS)] = data.draw(VALUES)
    with suppress(InputError):
        assert parse_link(replace(site, link=site.link)).endpoint
