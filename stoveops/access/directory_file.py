"""The file that STOVEOPS_LDAP names: where the directory is, and which groups give which roles."""

from pathlib import Path
from typing import Annotated

import msgspec
from django.conf import settings
from ldap.dn import is_dn

from stoveops.access.people import parse_right
from stoveops.process.errors import InputError

Attribute = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][A-Za-z0-9-]*$")]


class Directory(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str  # ldap:// is upgraded with StartTLS. Spaces part the servers to try in turn.
    people: str  # the DNs to search under
    groups: str
    roles: dict[str, list[str]]  # by a group's DN
    ca_file: str = ""  # else the system's certificate authorities
    bind_dn: str = ""  # else searches are anonymous
    name_attribute: Attribute = "uid"
    member_attribute: Attribute = "member"
    people_filter: str = "(objectClass=*)"

    def __post_init__(self) -> None:
        if {url.partition("://")[0] for url in self.url.split()} not in ({"ldap"}, {"ldaps"}):
            raise ValueError("`url` must start with ldaps:// or ldap://, the same for each server")
        for name in (self.people, self.groups, *self.roles):
            if not (name and is_dn(name)):
                raise ValueError(f"{name!r} is not a DN, such as ou=groups,dc=plant,dc=example")
        if self.ca_file and not Path(self.ca_file).is_file():
            raise ValueError(f"there is no `ca_file` {self.ca_file}")
        if self.bind_dn and not settings.DIRECTORY_PASSWORD:
            raise ValueError("`bind_dn` needs its password in STOVEOPS_LDAP_PASSWORD")
        if not (self.people_filter.startswith("(") and self.people_filter.endswith(")")):
            raise ValueError("`people_filter` must be in round brackets")
        if not [parse_right(text) for texts in self.roles.values() for text in texts]:
            raise ValueError("`roles` gives no group a role")


def read_directory_file() -> Directory:
    try:
        text = Path(settings.DIRECTORY_FILE).read_text(encoding="utf-8-sig")
        return msgspec.toml.decode(text, type=Directory)
    except (OSError, ValueError, msgspec.DecodeError, InputError) as error:
        raise InputError(f"Cannot use {settings.DIRECTORY_FILE}: {error}") from None
