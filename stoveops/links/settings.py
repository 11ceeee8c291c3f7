"""The `[link]` section of a site file, for each protocol. docs/links.md explains every key."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from stoveops.links.handshake import APP_HEARTBEAT
from stoveops.links.secret import Secret
from stoveops.links.tags import ModbusTag, MqttTag, OpcUaTag, Tag, Text
from stoveops.process.advice import say
from stoveops.process.signals import Phase
from stoveops.process.site import Site

Port = Annotated[int, Meta(ge=1, le=65_535)]
Seconds = Annotated[float, Meta(ge=0.01, le=120)]


class LinkSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tags: dict[str, Any] = {}
    phases: dict[str, Phase] = {}
    timeout_seconds: Annotated[float, Meta(ge=0.05, le=30)] = 2.0
    heartbeat_seconds: Seconds = 1.0  # how often the PLC's counter rises
    watchdog_seconds: Annotated[float, Meta(ge=0.1, le=15)] = 12.0  # as set in the PLC
    command_seconds: Seconds = 5.0  # from sending a command to its expiry in the PLC
    confirm_seconds: Seconds = 12.0  # for the valve to arrive: a slow stroke, and a few polls
    position_tolerance: Annotated[float, Meta(gt=0, le=10)] | None = None  # % of travel
    frozen_seconds: Annotated[float, Meta(ge=0, le=3600)] = 5.0  # 0 turns that check off

    def poll_seconds(self, site: Site) -> float:
        return site.battery.sample_seconds

    @property
    def can_write(self) -> bool:
        return APP_HEARTBEAT in self.tags

    @property
    def endpoint(self) -> str:
        """The other end, in words that are safe to show and log."""
        raise NotImplementedError


class ModbusSettings(LinkSettings, frozen=True, kw_only=True):
    tags: dict[str, ModbusTag] = {}
    host: Text
    port: Port = 502
    device_id: Annotated[int, Meta(ge=0, le=255)] = 1
    max_block: Annotated[int, Meta(ge=4, le=125)] = 125  # the protocol's most in one read
    max_gap: Annotated[int, Meta(ge=0, le=120)] = 16  # unused registers that a block may span

    @property
    def endpoint(self) -> str:
        return f"Modbus TCP {self.host}:{self.port}"


class OpcUaSettings(LinkSettings, frozen=True, kw_only=True):
    tags: dict[str, OpcUaTag] = {}
    url: Text
    security: Literal["sign_and_encrypt", "sign", "none"] = "sign_and_encrypt"
    policy: Literal["Basic256Sha256", "Aes128Sha256RsaOaep", "Aes256Sha256RsaPss"] = (
        "Basic256Sha256"
    )
    server_certificate: Text | None = None
    certificate: Text | None = None
    private_key: Text | None = None
    private_key_password: Secret | None = None
    user: Text | None = None
    password: Secret | None = None
    user_certificate: Text | None = None
    user_private_key: Text | None = None

    def __post_init__(self) -> None:
        url = urlsplit(self.url)
        if url.scheme != "opc.tcp" or not url.hostname or not url.port:
            raise ValueError(say("url must look like opc.tcp://host:4840"))
        for key in ("server_certificate", "certificate", "private_key"):
            if self.security != "none" and getattr(self, key) is None:
                raise ValueError(say('`{key}` is needed, unless security = "none"', key=key))
        _together(self, "user", "password")
        _together(self, "user_certificate", "user_private_key")
        if self.user and self.user_certificate:
            raise ValueError(say("log in with either `user` or `user_certificate`, not both"))

    @property
    def endpoint(self) -> str:
        return f"OPC UA {self.url}"


class MqttSettings(LinkSettings, frozen=True, kw_only=True):
    tags: dict[str, MqttTag] = {}
    host: Text
    port: Port | None = None  # None is the standard port, which depends on `tls`
    tls: bool = True
    ca_certificate: Text | None = None  # None trusts the system's authorities
    certificate: Text | None = None
    private_key: Text | None = None
    private_key_password: Secret | None = None
    user: Text | None = None
    password: Secret | None = None
    time_field: Text = "time"

    def __post_init__(self) -> None:
        _together(self, "certificate", "private_key")
        if self.password and not self.user:
            raise ValueError(say("`password` needs `user`"))
        if not self.tls and (self.certificate or self.ca_certificate):
            raise ValueError(say("certificates need tls = true"))

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.tls else 1883)

    @property
    def endpoint(self) -> str:
        return f"MQTT {self.host}:{self.broker_port}"


class SimulatedSettings(LinkSettings, frozen=True, kw_only=True):
    tags: dict[str, Tag] = {}
    design: Text = "demo"
    seed: Annotated[int, Meta(ge=0)] = 0
    speed: Annotated[float, Meta(ge=1, le=1000)] = 1.0

    def poll_seconds(self, site: Site) -> float:
        return site.battery.sample_seconds / self.speed

    @property
    def endpoint(self) -> str:
        return str(say("Simulator"))


def _together(settings: LinkSettings, first: str, second: str) -> None:
    if (getattr(settings, first) is None) != (getattr(settings, second) is None):
        raise ValueError(say("`{first}` and `{second}` go together", first=first, second=second))
