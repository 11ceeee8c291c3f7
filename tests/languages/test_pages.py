"""Each page as a Chinese reader gets it, to find text that nobody marked for translation."""

import re
from html.parser import HTMLParser

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from stoveops.access.tokens import issue_token
from stoveops.audit.models import AuditEntry
from tests.access.walk import world
from tests.access.walk.routes import ADMIN, PAGES
from tests.access.walk.test_walk import PAGE_ROUTES
from tests.support.people import logged_in, person
from tests.support.plant import SITE_FILE

CHINESE = {"Accept-Language": "zh-CN"}
NAMES = "English JavaScript "
NAMES += "StoveOps PLC Redis SQLite PostgreSQL Excel Parquet CSV csv TSV xlsx gzip API LDAP CBR big"
UNITS = "kPa UTC CET CEST EDT IDT EET GFS AFS LBT IBDT EGP"
TYPED = f"{world.PRIVATE} Other furnace other test tests gateway Wall Day Night ranking checkout"
# Django fixes these in English: an icon's `alt`, an empty value, and two hints on its users' pages.
DJANGO = re.compile(
    r"(True|False|None|Search)$|Whether the user will|If disabled, the current|\w+\*+$"
)
READ_ALOUD = {"title", "alt", "placeholder", "aria-label", "data-confirm"}
VERBATIM = {"script", "style", "code", "pre", "textarea"}


class Words(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts, self._verbatim = [], False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self._verbatim |= tag in VERBATIM
        self.texts += [value for name, value in attrs if name in READ_ALOUD and value]

    def handle_endtag(self, tag):
        self._verbatim &= tag not in VERBATIM

    def handle_data(self, data):
        if not self._verbatim:
            self.texts.append(data)


def english_in(html, allowed):
    for text in Words(html).texts:
        prose = re.sub(r"`.*?`|\S*[a-z][_/.][a-zA-Z]\S*|--\S+", "", text, flags=re.ASCII)
        if set(re.findall(r"[A-Za-z]{3,}", prose)) - allowed and not DJANGO.match(text):
            yield " ".join(text.split())


@pytest.mark.one_database
def test_no_page_has_english_left_in_it(transactional_db):
    ids, visitors = world.build()
    clients = {visitor.name: visitor.client for visitor in visitors}
    keys = [*User.objects.values_list("username"), *AuditEntry.objects.values_list("action")]
    allowed = {*f"{NAMES} {UNITS} {TYPED}".split(), *(key for (key,) in keys)}
    left, seen = {}, 0
    for route in PAGE_ROUTES:
        if (rule := (PAGES | ADMIN).get(route.name)) and rule.get:
            client = clients["display" if rule.get == world.DISPLAY else "superuser"]
            address = route.address(ids[rule.row] if rule.row else 0)
            response = client.get(address, headers=CHINESE)
            if response["Content-Type"].startswith("text/html"):
                seen += 1
                for text in english_in(response.text, allowed):
                    left.setdefault(text, address)
    assert seen > 100
    assert not left, "\n".join(f"{address}: {text}" for text, address in left.items())


def test_a_site_file_is_refused_in_chinese(battery):
    wrong = SITE_FILE.replace("dome_max", "dome_most")
    page = logged_in(person("li", "engineer")).post(
        f"/admin/plant/battery/{battery.pk}/change/", {"site_file": wrong}, headers=CHINESE
    )
    assert "现场配置文件有误：含有未知的字段 `dome_most`（位于 `limits`）" in page.text


def test_an_upload_is_refused_in_chinese(battery):
    file = SimpleUploadedFile("old.csv", b"time,S1.dome_temp\n")
    page = logged_in(person("li", "engineer")).post(
        reverse("history:upload", args=["test"]), {"file": file}, headers=CHINESE
    )
    assert "文件只有表头，没有数据行。" in page.text


def test_the_api_and_its_csv_stay_english(battery, client):
    secret = issue_token(battery, "gateway", "tests")
    headers = CHINESE | {"Authorization": f"Bearer {secret}"}
    export = reverse("api:export_history", kwargs={"slug": "test", "subject": "cycles"})
    for address in (export, "/api/v1/batteries/test/readings?since=soon"):
        response = client.get(address, headers=headers)
        assert response["Content-Language"] == "en"
        assert response.getvalue().decode("utf-8-sig").isascii()
