"""What guards every request: its size, its headers and its session."""

import pytest
from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.management import call_command

from stoveops.access.body_limit import ANYONES_BYTES, UPLOAD_BYTES, BodyLimit
from stoveops.access.tokens import issue_token
from tests.support.people import logged_in, person
from tests.support.sockets import as_browser

USUAL_BYTES = settings.DATA_UPLOAD_MAX_MEMORY_SIZE


@async_to_sync
async def send(headers, pieces=()):
    """Gives the status, and how many pieces of the body were read."""
    unread, sent = list(pieces), []

    async def receive():
        return {"type": "http.request", "body": unread.pop()}

    async def application(scope, receive, send):
        while unread:
            await receive()
        await send({"status": 200})

    async def answer(message):
        sent.append(message)

    scope = {"headers": [(name.encode(), str(value).encode()) for name, value in headers.items()]}
    await BodyLimit(application)(scope, receive, answer)
    return sent[0]["status"], len(pieces) - len(unread)


def test_how_much_each_sender_may_send(transactional_db, battery):
    upload = {"content-type": "multipart/form-data; boundary=x"}
    operator, engineer = (
        as_browser(logged_in(person(role, f"{role}:test"))) for role in ("operator", "engineer")
    )
    for headers, most, refusal in [
        (upload, ANYONES_BYTES, 401),
        ({"authorization": "Bearer wrong"}, ANYONES_BYTES, 401),
        ({"authorization": f"Bearer {issue_token(battery, 'feed', 'tests')}"}, USUAL_BYTES, 413),
        (operator | upload, USUAL_BYTES, 413),
        (engineer, USUAL_BYTES, 413),
        (engineer | upload, UPLOAD_BYTES, 413),
    ]:
        assert send(headers | {"content-length": most}, [b""]) == (200, 1)
        assert send(headers | {"content-length": most + 1}, [b""]) == (refusal, 0)
    assert send({"transfer-encoding": "chunked"}, [bytes(ANYONES_BYTES // 2)] * 9) == (401, 3)


def test_a_read_only_token_reads_but_posts_nothing(client, battery):
    secret = call_command("create_token", "--battery=test", "--read-only")
    headers = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/batteries/test/export/cycles", headers=headers).status_code == 200
    refusal = client.post("/api/v1/batteries/test/samples", [], "application/json", headers=headers)
    assert (refusal.status_code, refusal.json()["detail"]) == (403, "This token is read-only.")


@pytest.mark.parametrize("url", ["/accounts/login/", "/admin/", "/nowhere/"])
def test_no_page_may_run_inline_script_or_be_framed(admin_client, url):
    policy = admin_client.get(url)["Content-Security-Policy"].split("; ")
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy)
    assert not [rule for rule in policy if rule.startswith("script-src")]


def test_a_late_poll_of_the_old_login_leaves_the_new_cookie_alone(db):
    client = logged_in(person("li", "operator"))
    client.session.delete()
    answer = client.get("/audit/")
    assert answer.status_code == 302
    assert settings.SESSION_COOKIE_NAME not in answer.cookies
