import asyncio
import re

import pytest
from asyncua import ua

from stoveops.links.base import LinkError
from stoveops.links.handshake import APP_HEARTBEAT
from tests.links.sites import understood
from tests.support.plc import Plant, keys, link_to, scan_of
from tests.support.programs import wait_until


@pytest.fixture(scope="module")
def plant():
    with Plant("opcua", times={"timeout_seconds": 20}, stepping=False) as plant:
        yield plant


def with_settings(text, **settings):
    for key, value in settings.items():
        text = re.sub(rf"(?m)^{key} = .*\n", "", text)
        if value is not None:
            text = text.replace("[link]\n", f"[link]\n{key} = {value}\n")
    return text


def certificate_login(owner):
    paths = {"user_certificate": owner.client, "user_private_key": owner.client_key}
    return {"user": None, "password": None} | {key: f'"{path}"' for key, path in paths.items()}


@pytest.mark.parametrize(
    "settings",
    [
        {"policy": '"Aes256Sha256RsaPss"'},
        {"policy": '"Aes128Sha256RsaOaep"', "security": '"sign"'},
        "certificate login",
    ],
)
def test_each_policy_mode_and_login_reads(plant, settings):
    settings = certificate_login(keys()) if isinstance(settings, str) else settings
    dome = scan_of(with_settings(plant.site_text, **settings)).tags["S2.dome_temp"]
    assert dome.value == pytest.approx(plant.reading("S2").dome_temp)
    assert dome.time is not None


def test_by_default_nothing_readable_crosses_the_wire(plant):
    plant.cable.sent.clear()
    assert scan_of(plant.site_text).tags["S2.dome_temp"].value
    sent = b"".join(plant.cable.sent)
    assert b"dome_temp" not in sent
    assert keys().password.read_bytes() not in sent


def test_another_server_certificate_is_refused(plant):
    text = with_settings(plant.site_text, server_certificate=f'"{keys("other").server}"')
    with pytest.raises(LinkError, match="not the one in `server_certificate`"):
        scan_of(text)


def test_a_wrong_login_is_refused_without_showing_it(plant, monkeypatch):
    monkeypatch.setenv("WRONG", "hunter2")
    for login in ({"password": '{ env = "WRONG" }'}, certificate_login(keys("other"))):
        with pytest.raises(LinkError, match="BadUserAccessDenied") as refusal:
            scan_of(with_settings(plant.site_text, **login))
        assert "hunter2" not in str(refusal.value)


def test_unknown_nodes_spoil_only_their_own_tags(plant):
    text = plant.site_text.replace("s=S1.dome_temp", "s=Gone").replace(
        "stoves;s=S3.dome_temp", "elsewhere;s=S3.dome_temp"
    )
    points, readings = understood(text, scan_of(text))
    assert points["S1.dome_temp"].problem == "BadNodeIdUnknown"
    assert [reading.bad for reading in readings.values()] == [("dome_temp",), (), ("dome_temp",)]


def test_the_plc_refuses_the_librarys_default_write_and_takes_ours(plant):
    async def write():
        async with link_to(plant.site_text) as link:
            node = link._client.get_node(link._nodes[APP_HEARTBEAT])
            with pytest.raises(ua.uaerrors.BadWriteNotSupported):
                await node.write_value(5, ua.VariantType.Int16)
            with pytest.raises(ua.uaerrors.BadTypeMismatch):
                await node.write_value(ua.DataValue(ua.Variant(5.0)))
            await link.write({APP_HEARTBEAT: 6})

    asyncio.run(write())
    assert plant.call(plant.plc.image)[APP_HEARTBEAT] == 6


def test_an_unchanged_value_is_stale_only_where_the_tag_says_so(plant):
    text = plant.site_text.replace('s=S1.dome_temp"', 's=S1.dome_temp", max_age_seconds = 0.1')
    wait_until(
        lambda: str(scan_of(text).tags["S1.dome_temp"].problem) == "stale", "the age to show"
    )
    assert scan_of(text).tags["S2.dome_temp"].problem is None
