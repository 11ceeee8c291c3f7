"""Certificates and a password for the simulated PLC, so that it is as strict as a real one."""

import secrets
from ipaddress import ip_address
from pathlib import Path

from asyncua.crypto import cert_gen
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID

LOOPBACK = "127.0.0.1"
SERVER_URI = "urn:stoveops:simulated-plc"
CLIENT_URI = "urn:stoveops"
VALID_DAYS = 3650


class Credentials:
    """Files in one folder. Missing ones are made, so a restarted PLC keeps its identity."""

    user = "stoveops"

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.server, self.server_key = _self_signed(folder / "server", SERVER_URI)
        self.client, self.client_key = _self_signed(folder / "client", CLIENT_URI)
        self.password = folder / "password"
        if not self.password.exists():
            write_private(self.password, secrets.token_hex().encode())


def write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)


def _self_signed(stem: Path, uri: str) -> tuple[Path, Path]:
    certificate_file, key_file = stem.with_suffix(".pem"), stem.with_suffix(".key.pem")
    if not (certificate_file.exists() and key_file.exists()):
        key = cert_gen.generate_private_key()
        names = [x509.UniformResourceIdentifier(uri), x509.IPAddress(ip_address(LOOPBACK))]
        uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
        made = cert_gen.generate_self_signed_app_certificate(key, uri, {}, names, uses, VALID_DAYS)
        write_private(key_file, cert_gen.dump_private_key_as_pem(key))
        certificate_file.write_bytes(made.public_bytes(Encoding.PEM))
    return certificate_file, key_file
