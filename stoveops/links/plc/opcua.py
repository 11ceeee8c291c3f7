"""Serve the simulated PLC over OPC UA."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC
from typing import Any

from asyncua import Server, ua
from asyncua.common.callback import CallbackType
from asyncua.crypto import uacrypto
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.address_space import AddressSpace, AttributeService
from asyncua.server.user_managers import UserManager
from cryptography import x509

from stoveops.links.plc.credentials import SERVER_URI, Credentials
from stoveops.links.plc.layout import NAMESPACE, wire_value
from stoveops.links.plc.program import Plc
from stoveops.links.settings import OpcUaSettings
from stoveops.links.tags import field_of, is_written, signal_of

POLICIES = [
    getattr(ua.SecurityPolicyType, f"{policy}_{mode}")
    for policy in ("Basic256Sha256", "Aes128Sha256RsaOaep", "Aes256Sha256RsaPss")
    for mode in ("SignAndEncrypt", "Sign")
]
PLC_TYPES = {ua.VariantType.Float: float, ua.VariantType.Boolean: bool, ua.VariantType.Int16: int}


def _type_of(name: str) -> ua.VariantType:
    if signal_of(name):
        return ua.VariantType.Float
    return ua.VariantType.Boolean if field_of(name) == "remote" else ua.VariantType.Int16


class Logins(UserManager):
    def __init__(self, credentials: Credentials, certificate: x509.Certificate) -> None:
        self.credentials = credentials
        self.certificate = certificate

    def get_user(
        self,
        iserver: Any,
        username: str | None = None,
        password: str | None = None,
        certificate: Any = None,
    ) -> User | None:
        if username is None:
            known = uacrypto.x509_from_der(certificate) == self.certificate
        else:
            expected = self.credentials.password.read_bytes()
            known = hmac.compare_digest((password or "").encode(), expected)
            known &= username == self.credentials.user
        return User(UserRole.User) if known else None


class StrictWrites(AttributeService):
    """Like a Siemens PLC, takes only the node's own type, and no time stamp."""

    def __init__(self, space: AddressSpace, plc: Plc, names: dict[ua.NodeId, str]) -> None:
        super().__init__(space)
        self.plc = plc
        self.names = names

    async def write(self, params: ua.WriteParameters, user: Any = None) -> list[ua.StatusCode]:
        if user is None or user.role is UserRole.Admin:  # the server's own upkeep
            return await super().write(params)
        return [ua.StatusCode(self._write_one(write)) for write in params.NodesToWrite]

    def _write_one(self, write: ua.WriteValue) -> Any:
        name = self.names.get(write.NodeId, "")
        if not is_written(name) or write.AttributeId != ua.AttributeIds.Value:
            return ua.StatusCodes.BadNotWritable
        if write.Value.SourceTimestamp or write.Value.ServerTimestamp:
            return ua.StatusCodes.BadWriteNotSupported
        variant = write.Value.Value
        if variant is None or variant.VariantType != _type_of(name) or variant.is_array:
            return ua.StatusCodes.BadTypeMismatch
        self.plc.write({name: variant.Value})
        return ua.StatusCodes.Good


@asynccontextmanager
async def serve_opcua(plc: Plc, link: OpcUaSettings, keys: Credentials) -> AsyncIterator[None]:
    server = Server(user_manager=Logins(keys, await uacrypto.load_certificate(keys.client)))
    await server.init()
    await server.set_application_uri(SERVER_URI)
    server.set_server_name("StoveOps simulated PLC")
    server.set_endpoint(link.url)
    server.set_security_policy(POLICIES)
    server.set_identity_tokens([ua.UserNameIdentityToken, ua.X509IdentityToken])
    await server.load_certificate(keys.server)
    await server.load_private_key(keys.server_key)
    names = await _add_nodes(server, list(link.tags))
    server.iserver.attribute_service = StrictWrites(server.iserver.aspace, plc, names)
    shown: dict[str, float | None] = dict.fromkeys(link.tags, 0)

    async def refresh(*_: object) -> None:
        image = plc.image()
        for node, name in names.items():
            if shown[name] != (value := wire_value(image.get(name))):
                shown[name] = value
                await server.write_attribute_value(node, _data_value(name, value))

    async def refresh_for_subscribers() -> None:
        while True:
            await refresh()
            await asyncio.sleep(1)

    server.subscribe_server_callback(CallbackType.PreRead, refresh)
    async with server:
        refreshing = asyncio.create_task(refresh_for_subscribers())
        try:
            yield
        finally:
            refreshing.cancel()


async def _add_nodes(server: Server, tags: list[str]) -> dict[ua.NodeId, str]:
    index = await server.register_namespace(NAMESPACE)
    folder = await server.nodes.objects.add_folder(index, "Stoves")
    names = {}
    for name in tags:
        zero = ua.Variant(PLC_TYPES[_type_of(name)](0), _type_of(name))
        node = await folder.add_variable(f"ns={index};s={name}", f"{index}:{name}", zero)
        await node.set_writable(is_written(name))
        names[node.nodeid] = name
    return names


def _data_value(name: str, value: float | None) -> ua.DataValue:
    now = ua.DateTime.now(UTC)
    if value is None:
        status = ua.StatusCode("BadSensorFailure")
        return ua.DataValue(StatusCode=status, SourceTimestamp=now)
    kind = _type_of(name)
    return ua.DataValue(ua.Variant(PLC_TYPES[kind](value), kind), SourceTimestamp=now)
