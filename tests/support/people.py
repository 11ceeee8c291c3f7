"""People with roles, and a second battery to keep from them."""

from django.contrib.auth.models import User
from django.test import Client

from stoveops.access.people import parse_right, set_rights
from tests.support.plant import SITE_FILE

PASSWORD = "a password for people"
OTHER_SITE = SITE_FILE.replace('"test"', '"other"').replace("Test furnace", "Other furnace")


def person(name, *rights):
    user = User.objects.create_user(name, password=PASSWORD)
    set_rights(user, map(parse_right, rights), "tests")
    return user


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client
