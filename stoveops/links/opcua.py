"""OPC UA."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from asyncua import Client, ua
from asyncua.crypto import security_policies, uacrypto
from cryptography import x509
from msgspec.structs import replace

from stoveops.links.base import TIMEOUTS_TO_CONNECT, Link, LinkError, Raw, Scan, WriteRefusedError
from stoveops.links.config import COARSEST_TARGET
from stoveops.links.settings import OpcUaSettings
from stoveops.links.tags import signal_of
from stoveops.process.advice import Phrase, say
from stoveops.process.site import Site

MODES = {
    "sign_and_encrypt": ua.MessageSecurityMode.SignAndEncrypt,
    "sign": ua.MessageSecurityMode.Sign,
}
FLOATS = (ua.VariantType.Float, ua.VariantType.Double)
SIGNED = (ua.VariantType.Int16, ua.VariantType.Int32, ua.VariantType.Int64)
UNSIGNED = (ua.VariantType.UInt16, ua.VariantType.UInt32, ua.VariantType.UInt64)
# Statuses that leave open whether a write acted. Any other bad status is a refusal.
UNSURE = ("BadTimeout", "BadCommunicationError", "BadNoCommunication", "BadInternalError")
# A PLC has few sessions, so one that a cut link leaves behind must lapse soon.
SESSION_SECONDS = 30
# The library's own liveness probe would otherwise drop a link that is slower than 1 s.
PROBE_SECONDS = 10


class OpcUaLink(Link[OpcUaSettings]):
    def __init__(self, settings: OpcUaSettings, site: Site) -> None:
        super().__init__(settings, site)
        timeout = settings.timeout_seconds * (TIMEOUTS_TO_CONNECT + 1)  # ours comes first
        self._client = Client(settings.url, timeout, watchdog_intervall=PROBE_SECONDS)
        self._client.name = self._client.description = "StoveOps"
        self._client.application_uri = "urn:stoveops"
        self._client.session_timeout = SESSION_SECONDS * 1000
        self._nodes: dict[str, ua.NodeId] = {}
        self._types: dict[str, ua.VariantType] = {}

    async def _open(self) -> None:
        if self.settings.security != "none":
            await self._secure()
        await self._log_in()
        await self._client.connect()
        # Namespace indexes may change when a server restarts, so they are looked up each time.
        namespaces = await self._client.get_namespace_array()
        self._nodes = {n: _node_id(tag.node, namespaces) for n, tag in self.settings.tags.items()}

    async def _secure(self) -> None:
        """Sign and encrypt for the one server whose certificate the site file names."""
        link = self.settings
        assert link.server_certificate and link.certificate and link.private_key
        server = await _valid_certificate(link.server_certificate)
        await self._check_server_is(server)
        own = await _valid_certificate(link.certificate)
        names = own.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        # Servers refuse a client whose URI differs from the one in its certificate.
        for uri in names.get_values_for_type(x509.UniformResourceIdentifier)[:1]:
            self._client.application_uri = uri
        password = link.private_key_password.reveal() if link.private_key_password else None
        await self._client.set_security(
            getattr(security_policies, f"SecurityPolicy{link.policy}"),
            _key_file(link.certificate),
            _key_file(link.private_key, password),
            server_certificate=_key_file(link.server_certificate),
            mode=MODES[link.security],
        )

    async def _check_server_is(self, expected: x509.Certificate) -> None:
        """Only for a clear message: the handshake itself fails with any other certificate."""
        discovery = Client(self.settings.url, self.settings.timeout_seconds)
        endpoints = await discovery.connect_and_get_server_endpoints()
        if all(uacrypto.x509_from_der(point.ServerCertificate) != expected for point in endpoints):
            raise LinkError(say("the server's certificate is not the one in `server_certificate`"))

    async def _log_in(self) -> None:
        link = self.settings
        if link.user and link.password:
            self._client.set_user(link.user)
            self._client.set_password(link.password.reveal())
        elif link.user_certificate and link.user_private_key:
            password = link.private_key_password.reveal() if link.private_key_password else None
            key = _key_file(link.user_private_key)
            self._client.user_certificate = await _valid_certificate(link.user_certificate)
            await self._client.load_private_key(key.path_or_content, password, key.extension)

    async def _close(self) -> None:
        try:
            await self._client.disconnect()
        finally:
            self._client.disconnect_socket()

    async def _read(self) -> Scan:
        now = datetime.now(UTC)
        values = await self._values(list(self.read_tags))
        tags = {name: _raw(value) for name, value in zip(self.read_tags, values, strict=True)}
        for name, raw in tags.items():
            limit = self.read_tags[name].max_age_seconds
            if limit and not (raw.time and abs(now - raw.time).total_seconds() <= limit):
                tags[name] = replace(raw, problem=raw.problem or say("stale"))
        # A source time marks the last change, so an old one on a good value is no fault. The
        # newest dates the scan, unless it shows that the server's clock is not ours.
        recent = now - timedelta(seconds=self.site.battery.sample_seconds / 2)
        times = [raw.time for raw in tags.values() if raw.time and recent < raw.time <= now]
        return Scan(max(times, default=now), tags)

    async def _values(self, names: list[str]) -> list[ua.DataValue]:
        # Attributes keep their status and time, which `read_values` would drop.
        request = ua.ReadParameters(TimestampsToReturn=ua.TimestampsToReturn.Source)
        request.NodesToRead = [
            ua.ReadValueId(self._nodes[name], ua.AttributeIds.Value) for name in names
        ]
        return await self._client.uaclient.read(request)

    async def _write(self, raw: dict[str, float]) -> None:
        if unknown := [name for name in raw if name not in self._types]:
            for name, value in zip(unknown, await self._values(unknown), strict=True):
                self._types[name] = self._writable_type(name, value)
        # A server may apply one request in any order, so the value that acts goes by itself.
        *data, trigger = raw
        for names in filter(None, (data, [trigger])):
            statuses = await self._client.uaclient.write_attributes(
                [self._nodes[name] for name in names],
                [self._bare_value(name, raw[name]) for name in names],
            )
            for name, status in zip(names, statuses, strict=True):
                if not status.is_good():
                    failure = LinkError if status.name in UNSURE else WriteRefusedError
                    raise failure(f"{name}: {status.name}")

    def _writable_type(self, name: str, value: ua.DataValue) -> ua.VariantType:
        if problem := _raw(value).problem:
            raise WriteRefusedError(f"{name}: {problem}")
        kind = value.Value.VariantType if value.Value else ua.VariantType.Null
        if signal_of(name) is None:
            fits = kind in FLOATS + SIGNED + UNSIGNED
        else:
            fine = abs(self.settings.tags[name].line(name)[0]) <= COARSEST_TARGET
            fits = kind in FLOATS or (fine and kind in SIGNED)
        if not fits:
            why = say("{tag} is a {type}, which cannot carry the value", tag=name, type=kind.name)
            raise WriteRefusedError(why)
        return kind

    def _bare_value(self, name: str, value: float) -> ua.DataValue:
        """In the node's own type and without a time stamp, as Siemens PLCs require."""
        kind = self._types[name]
        return ua.DataValue(ua.Variant(float(value) if kind in FLOATS else round(value), kind))


def _raw(value: ua.DataValue) -> Raw:
    content = value.Value.Value if value.Value else None
    problem: Phrase | str | None = (
        None if value.StatusCode is None or value.StatusCode.is_good() else value.StatusCode.name
    )
    if not isinstance(content, int | float | str | None):
        content, problem = str(content), problem or say("not a single number")
    return Raw(content, problem, value.SourceTimestamp)


def _node_id(text: str, namespaces: list[str]) -> ua.NodeId:
    """The null node for one that cannot exist, so that only its own tag goes bad."""
    try:
        if text.startswith("nsu="):
            uri, _, rest = text.removeprefix("nsu=").partition(";")
            text = f"ns={namespaces.index(uri)};{rest}"
        return ua.NodeId.from_string(text)
    except (ValueError, ua.UaError):
        return ua.NodeId()


def _key_file(path: str, password: str | None = None) -> uacrypto.CertProperties:
    # The library goes by the file's name, and PEM files are as often called .crt or .key.
    content = Path(path).read_bytes()
    return uacrypto.CertProperties(content, "pem" if b"-----BEGIN" in content else "der", password)


async def _valid_certificate(path: str) -> x509.Certificate:
    file = _key_file(path)
    try:
        certificate = await uacrypto.load_certificate(file.path_or_content, file.extension)
    except ValueError:
        raise LinkError(say("{path} is not a certificate in PEM or DER form", path=path)) from None
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if not start <= datetime.now(UTC) <= end:
        days = {"first": str(start.date()), "last": str(end.date())}
        raise LinkError(say("{path} is valid only from {first} to {last}", path=path, **days))
    return certificate
