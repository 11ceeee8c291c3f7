"""Take a site file from the command line or admin, checking the parts that `plant` cannot."""

from django.db import transaction

from stoveops.collector.writing import disable_if_changed
from stoveops.control.changes import changing
from stoveops.links.config import parse_link
from stoveops.plant.models import Battery
from stoveops.plant.sites import save_site
from stoveops.process.site import Site, parse_site


def check_site(text: str) -> Site:
    site = parse_site(text)
    parse_link(site)
    return site


@transaction.atomic
def install_site(text: str, user: object) -> Battery:
    check_site(text)
    battery = save_site(text, user)
    with changing(battery) as desk:
        disable_if_changed(desk)
    return battery
