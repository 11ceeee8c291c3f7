"""Where the simulated PLC keeps each tag, written out as the site file that connects to it."""

import json
import re
from typing import Any

from stoveops.links.handshake import APP_HEARTBEAT, COMMAND_FIELDS, PLC_HEARTBEAT, REPLY_FIELDS
from stoveops.links.plc.credentials import LOOPBACK, Credentials
from stoveops.links.tags import BLAST_MAIN, is_written, signal_of
from stoveops.process.history import PHASE_CODES
from stoveops.process.signals import SIGNALS, Phase
from stoveops.simulator.design import Design

NAMESPACE = "urn:stoveops:stoves"
DEFAULT_PORTS = {"modbus": 5020, "opcua": 4840, "mqtt": 8883}

Table = dict[str, Any]


def wire_value(value: float | Phase | None) -> float | None:
    return PHASE_CODES[value] if isinstance(value, Phase) else value


def site_file(design: Design, protocol: str, port: int, keys: Credentials, **timing: float) -> str:
    """The design's site file, with a slug of its own so that it replaces no other battery."""
    connection, tags = {"modbus": _modbus, "opcua": _opcua, "mqtt": _mqtt}[protocol](
        _tag_names(design), port, keys
    )
    text = re.sub(r"(?m)^slug = .*$", f'slug = "plc-{protocol}"', design.site_text)
    text = re.sub(r"(?m)^name = .*$", f'name = "Simulated PLC ({protocol})"', text)
    return "\n".join(
        [
            text,
            _section("link", {"protocol": protocol, **connection, **timing}),
            _section("link.tags", {json.dumps(name): tag for name, tag in tags.items()}),
            _section("link.phases", {str(code): phase for phase, code in PHASE_CODES.items()}),
        ]
    )


def _tag_names(design: Design) -> list[str]:
    # Flue O₂ has no value between burns, which a register cannot say.
    fitted = [name for name in SIGNALS if name not in (*design.instruments.absent, "flue_o2")]
    shared = [name for name in fitted if name in BLAST_MAIN and name != "blast_flow"]
    fields = (*(n for n in fitted if n not in shared), "phase", *REPLY_FIELDS, *COMMAND_FIELDS)
    of_stoves = [f"{stove}.{field}" for stove in design.site.battery.stoves for field in fields]
    return [PLC_HEARTBEAT, APP_HEARTBEAT, *shared, *of_stoves]


def _modbus(names: list[str], port: int, _: Credentials) -> tuple[Table, Table]:
    tags, address = {}, 0
    for name in names:
        form = {"type": "float32", "order": "CDAB"} if signal_of(name) else {"type": "int16"}
        tags[name] = {"address": address, **form}
        address += 2 if signal_of(name) else 1
    return {"host": LOOPBACK, "port": port, "device_id": 1}, tags


def _opcua(names: list[str], port: int, keys: Credentials) -> tuple[Table, Table]:
    connection = {
        "url": f"opc.tcp://{LOOPBACK}:{port}",
        "server_certificate": keys.server,
        "certificate": keys.client,
        "private_key": keys.client_key,
        **_login(keys),
    }
    return connection, {name: {"node": f"nsu={NAMESPACE};s={name}"} for name in names}


def _mqtt(names: list[str], port: int, keys: Credentials) -> tuple[Table, Table]:
    tags = {}
    for name in names:
        stove, _, field = name.rpartition(".")
        if is_written(name):
            topic = f"stoves/{stove}/command" if stove else "stoves/heartbeat"
            tags[name] = {"topic": topic, "field": field}
        else:
            tags[name] = {"topic": "stoves/state", "field": name}
    return {"host": LOOPBACK, "port": port, "ca_certificate": keys.server, **_login(keys)}, tags


def _login(keys: Credentials) -> Table:
    return {"user": keys.user, "password": {"file": keys.password}}


def _section(name: str, table: Table) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value, default=str, ensure_ascii=False)
