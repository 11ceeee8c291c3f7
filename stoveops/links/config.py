"""Read and check the `[link]` section of a site file."""

from difflib import get_close_matches
from itertools import combinations, pairwise
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from stoveops.links import settings as kinds
from stoveops.links.handshake import (
    APP_HEARTBEAT,
    COMMAND_FIELDS,
    MAX_BEATS_AHEAD,
    PLC_HEARTBEAT,
    REPLY_FIELDS,
)
from stoveops.links.secret import refuse_literal_secrets
from stoveops.links.settings import LinkSettings
from stoveops.links.tags import (
    BATTERY_FIELDS,
    SENSORS,
    STOVE_FIELDS,
    ModbusTag,
    MqttTag,
    OpcUaTag,
    Tag,
    field_of,
    is_written,
    signal_of,
)
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.signals import SIGNALS
from stoveops.process.site import Site
from stoveops.simulator.designs import DESIGNS

PROTOCOLS: dict[str, tuple[type[LinkSettings], type[Tag]]] = {
    "modbus": (kinds.ModbusSettings, ModbusTag),
    "opcua": (kinds.OpcUaSettings, OpcUaTag),
    "mqtt": (kinds.MqttSettings, MqttTag),
    "simulated": (kinds.SimulatedSettings, Tag),
}
# A watchdog shorter than this many polls would trip on a single slow one.
POLLS_PER_WATCHDOG = 3
# A whole-number register must carry a target to within this, in % of travel.
COARSEST_TARGET = 0.1

Parsed = TypeVar("Parsed")


def parse_link(site: Site) -> LinkSettings | None:
    """The site's link, or None if it has none. Opens no file and no connection."""
    if site.link is None:
        return None
    section = dict(site.link)
    refuse_literal_secrets(section)
    protocol = str(section.pop("protocol", "")).lower()
    if protocol not in PROTOCOLS:
        raise InputError(
            say("`link.protocol` must be one of {protocols}.", protocols=", ".join(PROTOCOLS))
        )
    settings_type, tag_type = PROTOCOLS[protocol]
    if protocol == "simulated":
        section["tags"] = {name: {} for name in _simulated_tags(site)}
    listed = _convert(section.pop("tags", {}), dict[str, dict[str, Any]], "link.tags")
    tags = {name: _parse_tag(name, tag, tag_type, site) for name, tag in listed.items()}
    link = replace(_convert(section, settings_type, "link"), tags=tags)
    if isinstance(link, kinds.SimulatedSettings):
        _check_design(link.design, site)
    _check_reads(link)
    if any(map(is_written, tags)):
        _check_writes(link, site)
    return link


def _simulated_tags(site: Site) -> list[str]:
    fields = (*SIGNALS, "phase", *REPLY_FIELDS, *COMMAND_FIELDS)
    of_stoves = [f"{stove}.{field}" for stove in site.battery.stoves for field in fields]
    return [PLC_HEARTBEAT, APP_HEARTBEAT, *of_stoves]


def _convert(value: Any, kind: type[Parsed], where: str) -> Parsed:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(
            say("`{where}` is wrong: {why}", where=where, why=str(error).replace("`$.", "`"))
        ) from None


def _parse_tag(name: str, listed: dict[str, Any], kind: type[Tag], site: Site) -> Tag:
    known = [f"{stove}.{field}" for stove in site.battery.stoves for field in STOVE_FIELDS]
    known += BATTERY_FIELDS
    if name in site.battery.stoves:
        raise InputError(say('Put tag names in quotes, such as "{name}.dome_temp".', name=name))
    if name not in known:
        unknown = say("`link.tags` names {name!r}, which is not a tag.", name=name[:60])
        hints = [say('Did you mean "{name}"?', name=it) for it in get_close_matches(name, known, 1)]
        raise InputError(" ".join(map(str, [unknown, *hints])))
    tag = _convert(listed, kind, f'link.tags."{name}"')
    if signal_of(name) is None and (tag.unit or tag.scale != 1 or tag.offset):
        raise InputError(
            say("{name} is a code, flag or counter, so it takes no unit or scaling.", name=name)
        )
    if tag.bit is not None and (signal_of(name) or is_written(name)):
        raise InputError(say("{name} cannot be a single bit.", name=name))
    tag.line(name)  # raises for an unknown unit
    return tag


def _check_design(name: str, site: Site) -> None:
    if name not in DESIGNS:
        raise InputError(say("`link.design` must be one of {designs}.", designs=", ".join(DESIGNS)))
    built, listed = DESIGNS[name].site.battery, site.battery
    if (built.stoves, built.sample_seconds) != (listed.stoves, listed.sample_seconds):
        raise InputError(
            say(
                "The {name} design needs stoves = {stoves} and sample_seconds = "
                "{sample_seconds:g}.",
                name=name,
                stoves=str(list(built.stoves)),
                sample_seconds=built.sample_seconds,
            )
        )


def _check_reads(link: LinkSettings) -> None:
    fields = set(map(field_of, link.tags))
    if not fields & {*SENSORS, "phase"}:
        raise InputError(say("`link.tags` names no measurement to read."))
    if "phase" in fields and not link.phases and isinstance(link, kinds.ModbusSettings):
        raise InputError(say('A phase tag needs `[link.phases]`, with lines such as 1 = "on_gas".'))


def _check_writes(link: LinkSettings, site: Site) -> None:
    commanded = [
        stove
        for stove in site.battery.stoves
        if any(f"{stove}.{field}" in link.tags for field in COMMAND_FIELDS)
    ]
    needed = [PLC_HEARTBEAT, APP_HEARTBEAT]
    for stove in commanded:
        fields = ["gas_valve", *REPLY_FIELDS, "gas_target", "expires", "sequence"]
        fields += ["air_valve"] if f"{stove}.air_target" in link.tags else []
        needed += [f"{stove}.{field}" for field in fields]
    if missing := [name for name in needed if name not in link.tags]:
        raise InputError(
            say("A link that writes also needs these tags: {missing}.", missing=", ".join(missing))
        )
    slowest = max(link.poll_seconds(site), link.heartbeat_seconds)
    if link.watchdog_seconds < POLLS_PER_WATCHDOG * slowest:
        raise InputError(
            say(
                "To write, watchdog_seconds must be at least {count} times both "
                "sample_seconds and heartbeat_seconds.",
                count=POLLS_PER_WATCHDOG,
            )
        )
    if not 1 <= link.command_seconds / link.heartbeat_seconds <= MAX_BEATS_AHEAD:
        raise InputError(
            say(
                "command_seconds must be 1 to {most} times heartbeat_seconds.", most=MAX_BEATS_AHEAD
            )
        )
    if not isinstance(link, kinds.SimulatedSettings):
        _check_no_overlap(link.tags)
    for stove in commanded:
        names = (f"{stove}.{field}" for field in COMMAND_FIELDS)
        command = {name: link.tags[name] for name in names if name in link.tags}
        if isinstance(link, kinds.ModbusSettings):
            _check_modbus_command(stove, command)
        elif isinstance(link, kinds.MqttSettings):
            _check_mqtt_command(stove, command)


def _check_no_overlap(tags: dict[str, Tag]) -> None:
    for name, tag in tags.items():
        if is_written(name) and isinstance(tag, ModbusTag) and tag.table != "holding":
            raise InputError(say("{name} is written, so it must be a holding register.", name=name))
    for (name, tag), (other_name, other) in combinations(tags.items(), 2):
        if not (is_written(name) or is_written(other_name)):
            continue
        if isinstance(tag, ModbusTag) and isinstance(other, ModbusTag):
            same = tag.table == other.table and tag.address < other.end and other.address < tag.end
        elif isinstance(tag, MqttTag) and isinstance(other, MqttTag):
            one_message = is_written(name) == is_written(other_name) and (
                name.rpartition(".")[0] == other_name.rpartition(".")[0]
            )
            same = tag.topic == other.topic and (tag.field == other.field or not one_message)
        else:
            same = tag.source == other.source
        if same:
            raise InputError(
                say(
                    "{name} and {other_name} overlap, and one of them is written.",
                    name=name,
                    other_name=other_name,
                )
            )


def _check_modbus_command(stove: str, command: dict[str, ModbusTag]) -> None:
    in_order = sorted(command.values(), key=lambda tag: tag.address)
    if any(first.end != second.address for first, second in pairwise(in_order)):
        raise InputError(
            say(
                "{stove}'s command tags must be adjacent registers, so that one request carries "
                "them.",
                stove=stove,
            )
        )
    for name, tag in command.items():
        if signal_of(name) is None or tag.is_float:
            continue
        if tag.type.startswith("u") or abs(tag.line(name)[0]) > COARSEST_TARGET:
            raise InputError(
                say(
                    "{name} must be a float, or a signed integer in steps of at most "
                    "{step}% (scale = {step}).",
                    name=name,
                    step=COARSEST_TARGET,
                )
            )


def _check_mqtt_command(stove: str, command: dict[str, MqttTag]) -> None:
    if len({tag.topic for tag in command.values()}) > 1 or not all(
        tag.field for tag in command.values()
    ):
        raise InputError(
            say(
                "{stove}'s command tags must be fields of one topic, so that one message carries "
                "them.",
                stove=stove,
            )
        )
