"""Work the admin pages as a browser would, through Django's test client."""

from html.parser import HTMLParser

from django.urls import reverse


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self._open = {}, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("select", "textarea"):
            self._open = (tag, given["name"])
        elif tag == "option" and "selected" in given:
            self.values[self._open[1]] = [given["value"]]
        elif tag == "input" and "name" in given:
            sent = "checked" in given or given["type"] not in ("submit", "file", "checkbox")
            if sent:
                self.values.setdefault(given["name"], []).append(given.get("value", ""))

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.values[self._open[1]] = [data]

    def handle_endtag(self, tag):
        if self._open and tag == self._open[0]:
            self._open = None


def fields_on(response):
    parser = _Fields()
    parser.feed(response.text)
    return parser.values


def admin_url(view, *args):
    return reverse(f"admin:casebase_{view}", args=args)


def submit(client, url, **typed):
    """Open a form, type into some of its fields and send it."""
    return client.post(url, fields_on(client.get(url)) | typed)


def press_publish(client, preview):
    assert "Publish this change?" in preview.text
    return client.post(preview.wsgi_request.get_full_path(), fields_on(preview), follow=True)
