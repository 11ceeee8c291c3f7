"""The link for a site's settings. Each protocol's library loads only when a site uses it."""

from datetime import datetime
from importlib import import_module
from typing import Any

from stoveops.links import settings as kinds
from stoveops.links.base import Link
from stoveops.process.site import Site

CLASSES = {
    kinds.ModbusSettings: ("stoveops.links.modbus", "ModbusLink"),
    kinds.OpcUaSettings: ("stoveops.links.opcua", "OpcUaLink"),
    kinds.MqttSettings: ("stoveops.links.mqtt", "MqttLink"),
    kinds.SimulatedSettings: ("stoveops.links.simulated", "SimulatedLink"),
}


def link_class(settings: kinds.LinkSettings) -> Any:
    module, name = CLASSES[type(settings)]
    return getattr(import_module(module), name)


def make_link(settings: kinds.LinkSettings, site: Site, stored_until: datetime) -> Link[Any]:
    """A link that is not yet open. A simulated one continues after `stored_until`."""
    if isinstance(settings, kinds.SimulatedSettings):
        return link_class(settings)(settings, site, stored_until)
    return link_class(settings)(settings, site)
