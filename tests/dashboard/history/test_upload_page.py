import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from stoveops.plant.models import Reading
from stoveops.transfer.maps import saved_map
from stoveops.transfer.models import ImportRun
from tests.historian.files import EXPECTED, EXPORTS, SHANGHAI_FILE, parse_standard
from tests.transfer.plant import stored

DOUBTFUL = "Time;<b>Stove 1 dome</b>;S1.gas_flow\n03/04/2026 08:00:00;1200;5\n"


@pytest.fixture
def upload(client, battery, engineer, transactional_db):
    client.force_login(engineer)

    def send(text):
        file = SimpleUploadedFile("export.csv", text.encode())
        return client.post("/history/test/upload/", {"file": file}, follow=True)

    return send


def submit(client, page, action, **changes):
    fields = {field.name: field.value() or "" for field in page.context["form"]} | changes
    url = f"/history/test/imports/{page.context['run'].pk}/start/"
    return client.post(url, fields | {"action": action}, follow=True)


def test_a_doubt_is_settled_on_the_page_without_another_upload(client, battery, upload):
    page = upload(DOUBTFUL)
    assert "<b>Stove" not in page.text
    page = submit(client, page, "import")
    assert "which part of the date" in page.text
    page = submit(client, page, "check", date_order="mdy", target_0="S2.dome_temp", target_1="")
    assert "What an import would do" in page.text
    assert not (stored() or saved_map(battery).tags)

    submit(client, page, "import", keep_map="on")
    assert stored() == {("2026-03-04T08:00:00+01:00", "S2"): {"dome_temp": 1200}}
    assert upload(DOUBTFUL).context["form"]["target_0"].value() == "S2.dome_temp"
    assert '"S2.dome_temp"' in client.get("/history/test/map.toml").text


def test_a_file_that_is_no_table_is_refused_at_once(upload):
    page = upload("Dear colleague,\nhere is the file.\n")
    assert (page.status_code, ImportRun.objects.count()) == (400, 0)
    assert "No column holds both a date and a time" in page.text


def test_a_discarded_file_is_deleted(client, upload):
    run = upload(DOUBTFUL).context["run"]
    client.post(f"/history/test/imports/{run.pk}/discard/")
    assert not (ImportRun.objects.exists() or run.upload.storage.exists(run.upload.name))


def test_only_engineers_change_anything(client, upload, supervisor):
    url = f"/history/test/imports/{upload(DOUBTFUL).context['run'].pk}/"
    client.force_login(supervisor)
    assert client.get(url).status_code == 200
    for action in ("/history/test/upload/", f"{url}start/", f"{url}undo/", f"{url}discard/"):
        assert client.post(action).status_code == 403
    assert not Reading.objects.exists()


def test_from_upload_to_download_to_undo_with_a_real_worker(distributed, page):
    distributed.load_site(SHANGHAI_FILE)
    password = distributed.run("create_user", "eve", "--role", "engineer")
    with distributed.serving() as url:
        page.goto(f"{url}/history/")
        page.fill("[name=username]", "eve")
        page.fill("[name=password]", password)
        page.keyboard.press("Enter")
        page.set_input_files("[name=file]", EXPORTS / "chinese-report.csv")
        page.click("text=Upload and preview")
        page.get_by_label("On gas").fill("1")
        page.get_by_label("On blast").fill("2")
        page.click("button[value=import]")
        expect(page.locator("progress")).to_be_visible(timeout=60_000)

        with distributed.start("worker", "batch"):
            expect(page.get_by_text("60 new")).to_be_visible(timeout=180_000)
            report = page.url
            page.goto(f"{url}/history/test/")
            with page.expect_download() as download:
                page.click("button:text('Download')")
            assert parse_standard(download.value.path().read_text()) == EXPECTED

            page.goto(report)
            page.on("dialog", lambda dialog: dialog.accept())
            page.click("text=Undo this import")
            expect(page.locator("h1 + .badge")).to_have_text("Undone", timeout=60_000)
    assert not parse_standard(distributed.run("export_history", "--battery", "test"))
