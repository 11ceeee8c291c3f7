import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.core.handlers.exception import response_for_exception
from django.db import OperationalError, connection
from django.http import Http404
from kombu.exceptions import OperationalError as BrokerError

from stoveops.access.tokens import issue_token
from stoveops.plant.models import Battery
from tests.support.api import Api
from tests.support.plant import sample
from tests.support.steady import START


@pytest.fixture
def api(client, battery, operator):
    client.raise_request_exception = False
    client.force_login(operator)
    return Api(client, battery.slug, issue_token(battery, "gateway", "tests"))


def failing(error):
    def execute(*_):
        raise error

    return connection.execute_wrapper(execute)


def test_without_the_database_everything_answers_503_and_logs_one_line(api, client, caplog):
    with failing(OperationalError("db.plant.example refused")):
        pages = [client.get("/"), client.get("/admin/"), client.get("/alarms/")]
        programs = [api.get("cycles"), client.get("/healthz")]
        programs.append(api.post(sample(START)))
        programs.append(client.get("/metrics", headers=api.headers))
    for response in pages + programs:
        assert (response.status_code, response["Retry-After"]) == (503, "3")
        assert "db.plant.example" not in response.text
    assert all("The database is unavailable" in page.text and page["Refresh"] for page in pages)
    assert all(response.json() for response in programs)
    assert len(caplog.records) == len(pages + programs)
    assert all("refused" in line.message and not line.exc_info for line in caplog.records)
    assert client.get("/").status_code == client.get("/healthz").status_code == 200


def test_a_change_that_cannot_be_queued_is_not_repeated_by_the_browser(api, client):
    with failing(BrokerError("refused")):
        response = client.post("/admin/")
    assert response.status_code == 503
    assert "Redis is unavailable" in response.text
    assert "Refresh" not in response


def test_a_bug_is_still_a_500(api, client, caplog):
    with failing(ZeroDivisionError()):
        assert client.get("/").status_code == 500
    assert caplog.records[-1].exc_info


@pytest.mark.django_db(transaction=True)
def test_an_error_page_leaves_no_connection_with_its_spare_thread(api, client):
    request = client.get("/").wsgi_request

    def answer(error):
        return response_for_exception(request, error).status_code, connection.connection

    with ThreadPoolExecutor(1) as spare:
        answers = list(spare.map(answer, [Http404(), PermissionDenied()]))
    assert answers == [(404, None), (403, None)]


def test_without_redis_healthz_fails_and_the_plant_can_still_be_read(api, client, settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMBEDDED, settings.REDIS_URL = False, f"redis://127.0.0.1:{deaf.getsockname()[1]}"
        assert client.get("/healthz").status_code == 503
        assert "stoveops_redis_up 0.0" in client.get("/metrics", headers=api.headers).text
        assert "It does not answer" in client.get("/health/").text
        assert api.get().json()["name"] == Battery.objects.get().name
