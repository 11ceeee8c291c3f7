import pytest

from casebase.blast.library import Method
from casebase.loading import blast_library, settings_of
from casebase.models import BlastCase, CaseSettings, DomeCase, Publication, Status
from casebase.service import dome_controller
from stoveops.audit.models import AuditEntry
from tests.casebase.browsing import admin_url, fields_on, press_publish, submit
from tests.casebase.plants import LEARNED_FROM


def retire(curator, cases, model="blastcase"):
    chosen = {"action": "make_retired", "_selected_action": [case.pk for case in cases]}
    return curator.post(admin_url(f"{model}_changelist"), chosen)


def stored(model=BlastCase):
    return list(model.objects.values())


def test_an_edit_is_previewed_and_only_then_published(seeded, curator):
    case, before, revision = BlastCase.objects.first(), stored(), seeded.revision
    preview = submit(curator, admin_url("blastcase_change", case.pk), mean_dome="1111.5")
    assert "Mean error over the last 4 blows" in preview.text
    assert stored() == before

    press_publish(curator, preview)
    edited = BlastCase.objects.get(pk=case.pk)
    assert (edited.values, edited.curves) == (case.values | {"mean_dome": 1111.5}, case.curves)
    assert 1111.5 in blast_library(seeded).table
    seeded.refresh_from_db()
    assert seeded.revision > revision
    assert AuditEntry.objects.first().user == "engineer"


def test_the_preview_shows_the_harm_that_a_change_would_do(seeded, curator):
    url = admin_url("casesettings_change", CaseSettings.objects.get().pk)
    preview = submit(curator, url, blast_method="published", blast_weight_mean_dome="3")
    effect = preview.context["previews"][0].blast
    assert effect.after > 2 * effect.before
    assert preview.context["previews"][0].dome is None

    press_publish(curator, preview)
    settings = blast_library(seeded).settings
    assert (settings.method, settings.weights) == (Method.PUBLISHED, {"mean_dome": 3})


def test_dome_thresholds_reach_the_controller(seeded, curator):
    url = admin_url("casesettings_change", CaseSettings.objects.get().pk)
    preview = submit(curator, url, dome_max_distance="0")
    assert preview.context["previews"][0].dome.answered[1] == 0
    press_publish(curator, preview)
    assert dome_controller(seeded).settings.max_distance == 0


def test_a_note_needs_no_preview(seeded, curator):
    case = BlastCase.objects.first()
    submit(curator, admin_url("blastcase_change", case.pk), note="<b>checked</b>")
    listed = curator.get(admin_url("blastcase_changelist"), {"q": "CHECKED"})
    assert list(listed.context["cl"].result_list) == [case]
    assert "&lt;b&gt;checked" in listed.text


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ({"mean_dome": "12000"}, "less than or equal to 1800"),
        ({"mean_dome": "nan"}, "Enter a number"),
        ({"blast_curve": "1200 11x0"}, "Point 2"),
        ({"blast_curve": ""}, "at least two points"),
    ],
)
def test_an_impossible_case_is_refused(seeded, curator, typed, told):
    before = stored()
    answer = submit(curator, admin_url("blastcase_change", BlastCase.objects.first().pk), **typed)
    assert told in answer.text
    assert stored() == before


def test_a_case_can_be_entered(seeded, curator):
    typed = {"dome": 1283, "dome_error": -2, "gas_valve": 52, "gas_step": -3, "status": "approved"}
    stove = seeded.stoves_by_name["B"]
    press_publish(curator, submit(curator, admin_url("domecase_add"), stove=stove.pk, **typed))
    move = dome_controller(seeded).library.moves[DomeCase.objects.first().pk]
    assert (move.stove, move.gas_step, move.values["dome"]) == ("B", -3, 1283)


def test_a_bulk_change_is_undone_as_one(seeded, curator):
    before = stored()
    press_publish(curator, retire(curator, BlastCase.objects.all()[:10]))
    assert len(blast_library(seeded)) == LEARNED_FROM - 10

    url = admin_url("publication_change", Publication.objects.first().pk)
    assert "approved → retired" in curator.get(url).text
    press_publish(curator, curator.post(url, {"undo": "1"}))
    assert stored() == before
    assert len(blast_library(seeded)) == LEARNED_FROM


def test_rolling_back_undoes_every_later_change(seeded, curator):
    version, before = Publication.objects.get(), (stored(), stored(DomeCase))
    url = admin_url("blastcase_change", BlastCase.objects.first().pk)
    for typed in ("1111", "1222"):
        press_publish(curator, submit(curator, url, mean_dome=typed))
    press_publish(curator, retire(curator, DomeCase.objects.all(), "domecase"))
    url = admin_url("casesettings_change", CaseSettings.objects.get().pk)
    press_publish(curator, submit(curator, url, blast_min_cases="99"))
    assert dome_controller(seeded) is None

    url = admin_url("publication_change", version.pk)
    press_publish(curator, curator.post(url, {"roll_back": "1"}))
    assert (stored(), stored(DomeCase)) == before
    assert settings_of(seeded).blast == {}


def test_one_case_is_restored_from_its_history(seeded, curator):
    case = BlastCase.objects.first()
    press_publish(
        curator, submit(curator, admin_url("blastcase_change", case.pk), mean_dome="1111")
    )
    url = admin_url("blastcase_history", case.pk)
    edit, differences = curator.get(url).context["edits"][0]
    assert differences == [("values.mean_dome", str(case.values["mean_dome"]), "1111.0")]
    press_publish(curator, curator.post(url, {"before": edit.pk}))
    assert BlastCase.objects.first().values == case.values


def test_a_preview_that_is_out_of_date_is_shown_again(seeded, curator):
    first, second = BlastCase.objects.all()[:2]
    stale = retire(curator, [first])
    press_publish(curator, retire(curator, [second]))
    assert "Look again" in press_publish(curator, stale).text
    assert BlastCase.objects.get(pk=first.pk).status == Status.APPROVED


def test_search_and_filters(seeded, curator):
    def found(**query):
        return curator.get(admin_url("blastcase_changelist"), query).context["cl"].result_count

    case = BlastCase.objects.first()
    day = (
        curator.get(admin_url("blastcase_change", case.pk))
        .context["adminform"]
        .model_admin.start(case)[:10]
    )
    assert found(q=case.pk) == 1
    assert found(q="a") == found(stove="A") == LEARNED_FROM / 3
    assert 0 < found(q=day) < LEARNED_FROM
    assert found(q="2026-13-45") == found(status__exact="candidate") == 0
    assert found(o="8") == LEARNED_FROM


def test_the_finder_offers_duplicates_for_retiring(seeded, curator):
    twin = BlastCase.objects.first()
    twin.pk, twin.start_ms = None, None
    twin.save()
    ticked = fields_on(curator.get(admin_url("blastcase_finder")))
    assert ticked["_selected_action"] == [str(twin.pk)]
    press_publish(curator, curator.post(admin_url("blastcase_changelist"), ticked))
    assert BlastCase.objects.first().status == Status.RETIRED


def test_a_task_examines_a_large_case_base_and_again_after_a_publication(
    seeded, curator, monkeypatch, settings, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("casebase.examining.MAX_AT_ONCE", 5)
    settings.BACKGROUND_THREADS = False
    twin = BlastCase.objects.first()
    twin.pk, twin.start_ms = None, None
    twin.save()

    def examined():
        with django_capture_on_commit_callbacks(execute=True) as tasks:
            waiting = [curator.get(admin_url("blastcase_finder")) for _ in range(2)]
        assert len(tasks) == 1
        assert all(page["Refresh"] and "being examined" in page.text for page in waiting)
        page = curator.get(admin_url("blastcase_finder"))
        assert "Refresh" not in page
        return fields_on(page)

    ticked = examined()
    assert ticked["_selected_action"] == [str(twin.pk)]
    press_publish(curator, curator.post(admin_url("blastcase_changelist"), ticked))
    assert "_selected_action" not in examined()


def test_only_engineers_curate(seeded, client, supervisor):
    client.force_login(supervisor)
    before = stored()
    for view in ("blastcase_changelist", "blastcase_finder", "blastcase_import", "domecase_export"):
        assert client.get(admin_url(view), follow=True).status_code == 403
    client.post(admin_url("publication_change", Publication.objects.get().pk), {"undo": "1"})
    assert stored() == before


def test_cases_are_retired_and_never_deleted(seeded, curator):
    url = admin_url("blastcase_delete", BlastCase.objects.first().pk)
    assert curator.post(url, {"post": "yes"}).status_code == 403
