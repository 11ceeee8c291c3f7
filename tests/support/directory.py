"""A real OpenLDAP server on loopback, which answers only over TLS and only after a login."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stoveops.links.plc.credentials import Credentials
from tests.support.programs import QUIET, find_program, free_port, is_listening, running, wait_until

BASE = "dc=plant,dc=example"
MANAGER, MANAGER_PASSWORD = f"cn=manager,{BASE}", "$the manager's"


@dataclass
class Slapd:
    port: int
    tls_port: int
    keys: Credentials

    @contextmanager
    def managed(self):
        import ldap

        connection = ldap.initialize(f"ldaps://127.0.0.1:{self.tls_port}")
        connection.set_option(ldap.OPT_X_TLS_CACERTFILE, str(self.keys.server))
        connection.set_option(ldap.OPT_X_TLS_NEWCTX, 0)
        connection.simple_bind_s(MANAGER, MANAGER_PASSWORD)
        yield connection
        connection.unbind_s()


@contextmanager
def slapd_server(folder: Path, ldif: str):
    server = Slapd(free_port(), free_port(), Credentials(folder / "keys"))
    (folder / "data").mkdir()
    (config := folder / "slapd.conf").write_text(f"""
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
modulepath /usr/lib/ldap
moduleload back_mdb
TLSCertificateFile {server.keys.server}
TLSCertificateKeyFile {server.keys.server_key}
security tls=1
allow bind_anon_dn
database mdb
suffix "{BASE}"
rootdn "{MANAGER}"
rootpw "{MANAGER_PASSWORD}"
directory {folder / "data"}
dbnosync
access to attrs=userPassword by anonymous auth
access to * by * none
""")
    subprocess.run([find_program("slapadd"), "-f", config], input=ldif, text=True, check=True)
    urls = f"ldap://127.0.0.1:{server.port} ldaps://127.0.0.1:{server.tls_port}"
    with running([find_program("slapd"), "-f", config, "-h", urls, "-d", "0"], **QUIET):
        wait_until(lambda: is_listening(server.tls_port), "slapd")
        yield server
