import csv
import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from casebase.admin.forms import BLAST, DOME
from casebase.admin.importing import read_cases
from casebase.models import BlastCase, DomeCase, Status
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from tests.casebase.browsing import admin_url, press_publish
from tests.casebase.plants import recording

CSV, XLSX = 0, 1
TYPED = """stove,start,dome,dome_error,gas_air_ratio,gas_step,effect
A,2026-03-14 08:00,1283.5,-2,2.21,-3,2
"""


@pytest.fixture(autouse=True)
def _uploads(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def export(curator, model="blastcase", kind=CSV):
    return curator.post(admin_url(f"{model}_export"), {"format": kind, "resource": 0}).content


def upload(curator, battery, data, model="blastcase"):
    file = SimpleUploadedFile("cases.csv", data)
    return curator.post(admin_url(f"{model}_import"), {"battery": battery.pk, "file": file})


def edited(data, changes):
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    for line, cells in changes.items():
        rows[line - 2] |= cells
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("kind", [CSV, XLSX])
@pytest.mark.parametrize("model", [BlastCase, DomeCase])
def test_an_export_reads_back_unchanged(seeded, curator, model, kind):
    name = model._meta.model_name
    preview = upload(curator, seeded, export(curator, name, kind), name)
    assert not preview.context.get("problems")
    imported = preview.context["imported"]
    assert (imported.added, imported.edited, imported.unchanged) == (0, [], model.objects.count())


def test_cases_move_to_another_battery(seeded, curator):
    other = save_site(recording().design.site_text.replace('"compact"', '"other"'), "tests")
    data = export(curator)
    assert "It is for battery compact, not other." in upload(curator, other, data).text
    press_publish(curator, upload(curator, other, data.replace(b",compact,", b",other,")))
    theirs, ours = (
        list(
            BlastCase.objects.filter(battery=b)
            .order_by("start_ms")
            .values("start_ms", "values", "curves")
        )
        for b in (other, seeded)
    )
    assert theirs == ours


def test_an_edited_row_is_previewed_and_then_applied(seeded, curator):
    case = BlastCase.objects.first()
    preview = upload(
        curator, seeded, edited(export(curator), {2: {"mean_dome": "1111", "status": "Retired"}})
    )
    assert preview.context["edited"] == [(2, case.pk, ["status", "mean_dome"])]
    assert BlastCase.objects.first().status == Status.APPROVED
    press_publish(curator, preview)
    case.refresh_from_db()
    assert (case.status, case.values["mean_dome"]) == (Status.RETIRED, 1111)


def test_every_bad_row_is_named_and_nothing_is_imported(seeded, curator):
    before = list(BlastCase.objects.values())
    changes = {
        2: {"mean_dome": "1111"},
        5: {"mean_dome": "hot"},
        7: {"stove": "Z"},
        8: {"blast_curve": "1200 0"},
        9: {"start": "soon"},
        10: {"status": "fine"},
    }
    answer = upload(curator, seeded, edited(export(curator), changes))
    named = [problem.split(":")[0] for problem in answer.context["problems"]]
    assert named == ["Line 5", "Line 7", "Line 8", "Line 9", "Line 10"]
    assert list(BlastCase.objects.values()) == before


@pytest.mark.parametrize(
    "text",
    [
        TYPED.replace(",", ";").replace(".", ","),
        TYPED.replace(",", "\t").replace("\n", "\r\n").upper(),
        "Cases for review\n\n"
        + TYPED.replace("\nA,", "\n\n a ,").replace("dome_error", "Dome error"),
        TYPED.replace("2026-03-14 08:00", "14/03/2026 8:00 AM").replace("-3,2", "-3,better"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(seeded, text):
    clean = read_cases(TYPED.encode(), "a.csv", seeded, DOME).change.patches
    assert clean[0].fields["status"] == Status.CANDIDATE
    assert read_cases(text.encode(), "a.csv", seeded, DOME).change.patches == clean


@pytest.mark.parametrize(
    "text", ["1200.5 1190", "1200,5 1190,0", "1200.5,1190", "1200,5; 1190", "1200.5, 1190"]
)
def test_a_curve_may_be_typed_in_any_usual_way(text):
    assert BLAST.solution["blast_curve"].clean(text) == [1200.5, 1190]


def test_a_repeated_row_is_refused(seeded):
    twice = TYPED + TYPED.splitlines()[1]
    assert read_cases(twice.encode(), "a.csv", seeded, DOME).problems == [
        "Line 3: It is the same case as line 2."
    ]


def test_an_extra_column_is_named_and_a_misspelt_one_is_refused(seeded):
    assert read_cases(
        TYPED.replace("effect", "Checked by").encode(), "a.csv", seeded, DOME
    ).ignored == ["Checked by"]
    with pytest.raises(InputError, match="Unknown column “gas_stepp”"):
        read_cases(TYPED.replace("gas_step", "gas_stepp").encode(), "a.csv", seeded, DOME)


@pytest.mark.parametrize("note", ["=1+1", "@SUM(A1)"])
def test_a_note_stays_text_in_a_spreadsheet_and_survives_the_trip(seeded, curator, note):
    DomeCase.objects.update(note=note)
    sheet = openpyxl.load_workbook(io.BytesIO(export(curator, "domecase", XLSX))).active
    assert all(cell.data_type != "f" for cell in sheet[2])
    data = export(curator, "domecase")
    assert f",{note}," not in data.decode()
    assert upload(curator, seeded, data, "domecase").context["imported"].edited == []
