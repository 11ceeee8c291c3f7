"""Log in with a plant's LDAP directory, whose groups give the roles. Needs the `ldap` extra."""

from contextlib import suppress
from datetime import timedelta
from functools import cached_property, reduce
from operator import or_
from typing import Any, NoReturn

import ldap
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _
from django_auth_ldap.backend import LDAPBackend, ldap_error
from django_auth_ldap.config import LDAPGroupQuery, LDAPSearch, NestedMemberDNGroupType
from kombu.exceptions import OperationalError
from ldap.dn import dn2str, str2dn
from redis import RedisError

from stoveops.access.directory_file import Directory, read_directory_file
from stoveops.access.models import DirectoryAccount
from stoveops.access.people import parse_right, set_rights
from stoveops.access.roles import EVERY_BATTERY, Right
from stoveops.access.tasks import refresh_directory_account
from stoveops.audit.log import DIRECTORY, record
from stoveops.background import enqueue
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.process.errors import InputError

TIMEOUT_SECONDS = 5
TRUSTED_FOR = timedelta(minutes=10)  # a screen stays logged in for weeks, so its groups are reread


class DirectoryUnavailable(InputError):
    pass


class DirectoryBackend(LDAPBackend):
    @cached_property
    def directory(self) -> Directory:
        return read_directory_file()

    @property
    def default_settings(self) -> dict[str, Any]:
        directory = self.directory
        people = directory.people_filter.replace("%", "%%")
        named = f"(&({directory.name_attribute}=%(user)s){people})"
        return {
            "SERVER_URI": directory.url,
            "START_TLS": directory.url.startswith("ldap://"),
            "CONNECTION_OPTIONS": _connection_options(directory),
            "BIND_DN": directory.bind_dn,
            "BIND_PASSWORD": settings.DIRECTORY_PASSWORD,
            "USER_SEARCH": LDAPSearch(directory.people, ldap.SCOPE_SUBTREE, named),
            "GROUP_SEARCH": LDAPSearch(directory.groups, ldap.SCOPE_SUBTREE, attrlist=["cn"]),
            "GROUP_TYPE": NestedMemberDNGroupType(directory.member_attribute),
            "REQUIRE_GROUP": reduce(or_, map(_members_of, directory.roles)),
            "ALWAYS_UPDATE_USER": False,
        }

    def authenticate(
        self, request: Any, username: str = "", password: str = "", **others: Any
    ) -> User | None:
        """A local account is never opened by a namesake, and never waits for the directory."""
        local = User.objects.filter(username__iexact=username, directory_account=None)
        return None if local.exists() else super().authenticate(request, username, password)

    def authenticate_ldap_user(self, ldap_user: Any, password: str) -> User | None:
        # A directory takes many spellings for one name, and each would get its own wrong tries.
        names = ldap_user.dn and ldap_user.attrs.get(self.directory.name_attribute)
        if ldap_user._username.lower() not in map(str.lower, names or []):
            return None
        if user := super().authenticate_ldap_user(ldap_user, password):
            set_rights(user, self._rights(ldap_user), DIRECTORY)
        return user

    @transaction.atomic
    def get_or_build_user(self, username: str, ldap_user: Any) -> tuple[User, bool]:
        user, new = super().get_or_build_user(username, ldap_user)
        if new:
            user.set_unusable_password()
            user.save()
            record(DIRECTORY, "user", say("Created the user {name}.", name=user.username))
        DirectoryAccount.objects.update_or_create(user=user, defaults={"read_at": timezone.now()})
        return user, False

    def get_user(self, user_id: int) -> User | None:
        """Runs for each request of a session, so it never waits for the directory."""
        accounts = DirectoryAccount.objects.filter(user=user_id, user__is_active=True)
        if not (account := accounts.select_related("user").first()):
            return None
        now = timezone.now()
        due = now - account.read_at > TRUSTED_FOR
        if due and accounts.filter(read_at=account.read_at).update(read_at=now):
            with suppress(OperationalError, RedisError):  # the page does not need the queue
                enqueue(refresh_directory_account, user_id)
        return account.user

    def refresh(self, user_id: int) -> None:
        """Someone who has left the directory, or its groups, loses their roles."""
        user = super().get_user(user_id)
        try:
            rights = self._rights(user.ldap_user) if user.ldap_user.dn else set()
        except (DirectoryUnavailable, ldap.LDAPError):
            return  # an outage takes no role from the shift that is on
        set_rights(user, rights, DIRECTORY)

    def _rights(self, ldap_user: Any) -> set[Right]:
        slugs = {EVERY_BATTERY, *Battery.objects.values_list("slug", flat=True)}
        return {
            right
            for group, texts in self.directory.roles.items()
            if _members_of(group).resolve(ldap_user)
            for right in map(parse_right, texts)
            if right.slug in slugs  # the file may name a battery that is not loaded yet
        }


@receiver(ldap_error, sender=DirectoryBackend)
def _unavailable(**details: Any) -> NoReturn:
    """The library logs the cause, and would go on as if the person or the password were wrong."""
    raise DirectoryUnavailable(
        _("The directory cannot be reached. Try again, or log in with a local account.")
    )


def _members_of(group: str) -> LDAPGroupQuery:
    return LDAPGroupQuery(dn2str(str2dn(group)))  # drops the spaces that people put after commas


def _connection_options(directory: Directory) -> dict[int, Any]:
    authority = {ldap.OPT_X_TLS_CACERTFILE: directory.ca_file} if directory.ca_file else {}
    return {
        ldap.OPT_NETWORK_TIMEOUT: TIMEOUT_SECONDS,
        ldap.OPT_TIMEOUT: TIMEOUT_SECONDS,
        # Without it, a silent server holds the TLS handshake for ever. With it, ldap:// would not
        # turn to the next server.
        ldap.OPT_CONNECT_ASYNC: directory.url.startswith("ldaps://"),
        ldap.OPT_REFERRALS: 0,  # Active Directory's would be followed with no login, and fail
        ldap.OPT_X_TLS_REQUIRE_CERT: ldap.OPT_X_TLS_DEMAND,
        **authority,
        ldap.OPT_X_TLS_NEWCTX: 0,  # puts the options above to use, so it comes last
    }
