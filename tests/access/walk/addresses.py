"""Every route that the product has, as its URL patterns tell it."""

from typing import NamedTuple

from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from dashboard.live.routing import websocket

ARGUMENTS = {"name": "S1", "kind": "dome", "subject": "cycles", "app_label": "plant"}


class Route(NamedTuple):
    name: str  # of its view, or else its own part of the address
    regex: str
    view: object

    def address(self, row_id=0, slug="test"):
        template, names = normalize(self.regex)[0]
        known = ARGUMENTS | {"slug": slug}
        return "/" + template % {name: known.get(name, row_id) for name in names}


def routes_in(patterns, namespace="", regex=""):
    for it in patterns:
        own = regex + it.pattern.regex.pattern.removeprefix("^")
        if isinstance(it, URLResolver):
            inner = f"{namespace}{it.namespace}:" if it.namespace else namespace
            yield from routes_in(it.url_patterns, inner, own)
        else:
            yield Route(namespace + (it.name or str(it.pattern)), own, it.callback)


PAGE_ROUTES = list(routes_in(get_resolver().url_patterns))
SOCKET_ROUTES = list(routes_in(websocket.inner.routes))
