"""A bundle becomes a study, with the same report and its proofs intact."""

import io

import pytest
from django.utils import timezone

from annotation.gate import exposure
from annotation.models import LedgerEntry, Study
from annotation.verification import findings
from tests.support import study as studies
from tests.support.bundles import closed_round, download, rich_round
from tests.support.study import ok

IMPORT = "/api/studies/import/"


@pytest.fixture
def importer(app):
    return app.person("importer", owner=True)


def follow_up(app, importer, made, *names):
    for name in names:
        app.person(name)
        ok(importer.post(f"/api/studies/{made['id']}/members/", {"username": name, "role": "annotator"}))
    round_id = ok(importer.post(f"/api/rounds/{made['round']}/follow-up/", {"annotators": names}))["id"]
    receipts = [studies.Study.label(None, app.person(name), round_id) for name in names]
    ok(importer.post(f"/api/rounds/{round_id}/close/"))
    app.finish_jobs()
    return round_id, receipts


@pytest.mark.parametrize("make", [closed_round, rich_round])
def test_the_report_is_the_same_and_the_original_receipts_hold(app, importer, make):
    study, round_id, receipts = make(app)
    bundle, report = download(study.admin, round_id), study.report(round_id)
    head = bundle.records()[-1]["previous"]
    assert study.admin.post(f"{study.url}/delete/", {"name": "Rain"}).status_code == 204

    for _hop in range(2):
        importer = app.person(f"after-{importer.name}", owner=True)
        made = ok(importer.upload(IMPORT, bundle.zipped(), receipt=receipts))
        assert study.report(made["round"], importer) == report
        again = download(importer, made["round"])
        assert {name for name in bundle if bundle[name] != again[name]} == {"ledger.jsonl", "manifest.json"}
        assert "imported from another bundle" in findings.not_established(again.verify(*receipts, head))[0]
        bundle = again
    for round_ in ok(importer.get(f"/api/studies/{made['id']}/rounds/"))["rounds"]:
        assert round_["name"].endswith("(imported)") and download(importer, round_["id"]).verify()


def test_a_copy_that_has_a_deleted_ones_id_records_its_own_exposures(app, importer):
    study, round_id, _receipts = closed_round(app)
    bundle = download(study.admin, round_id).zipped()
    made = ok(importer.upload(IMPORT, bundle))
    Study.objects.filter(id=made["id"]).update(created_at=timezone.now())  # As if the exposure came earlier.
    entries = LedgerEntry.objects.filter(study=made["id"], event="exposure")
    before, admin = entries.count(), importer.user.memberships.get()

    for _ in range(2):
        exposure.record(admin, "upload", "bundle", admin.study.rounds.get().scene_set_id)

    assert entries.count() == before + 1


def test_it_is_all_or_nothing_and_harmless_to_repeat(app, importer):
    study, round_id, _receipts = closed_round(app)
    bundle = download(study.admin, round_id)
    forged = download(study.admin, round_id)
    forged.swap(forged.sheet(), b'"absent"', b'"present"')
    refused = [
        importer.upload(IMPORT, forged.zipped()),
        importer.upload(IMPORT, bundle.zipped(), receipt="0" * 64),
        importer.upload(IMPORT, download(study.admin, round_id, "?texts=false").zipped()),
        app.person("account-a").upload(IMPORT, bundle.zipped()),
    ]
    assert [reply.status_code for reply in refused] == [400, 400, 400, 403]
    assert Study.objects.count() == 1

    first = importer.upload(IMPORT, bundle.zipped())
    entries = LedgerEntry.objects.count()
    second = importer.upload(IMPORT, bundle.zipped())
    assert (first.status_code, second.status_code, first.json()) == (201, 200, second.json())
    assert LedgerEntry.objects.count() == entries


def test_a_follow_up_counts_carried_sheets_as_declared_and_the_importer_as_exposed(app, importer):
    study, round_id, receipts = closed_round(app)
    made = ok(importer.upload(IMPORT, download(study.admin, round_id).zipped()))
    later, new_receipts = follow_up(app, importer, made, "importer", "newcomer")
    sheets = {sheet["receipt"]: sheet for sheet in study.report(later, importer)["sheets"]}
    assert [sheets[one]["blindness"] for one in receipts] == ["declared, not verified"] * 2
    assert [(sheets[one]["blindness"], sheets[one]["blind_labels"]) for one in new_receipts] == [
        ("derived", 0),
        ("derived", 40),
    ]
    assert download(importer, later).verify(*receipts, *new_receipts)


def test_the_page_warns_first_and_marks_the_study(app, importer):
    study, round_id, receipts = closed_round(app)

    def send(**fields):
        file = io.BytesIO(download(study.admin, round_id).zipped())
        return importer.pages.post("/studies/import/", {"file": file, **fields}, follow=True).text

    assert "This field is required" in send()
    assert "history was rewritten" in send(understood="on", receipts="0" * 64)
    assert Study.objects.count() == 1
    page = send(understood="on", receipts="\r\n".join(receipts))
    assert "cannot vouch" in page and "says the original server" in page and "matched the receipts" in page


def test_looking_at_a_copy_does_not_keep_an_exposure_out_of_the_originals_ledger(app, importer):
    study, round_id, _receipts = closed_round(app)
    made = ok(importer.upload(IMPORT, download(study.admin, round_id).zipped()))
    study.report(made["round"], importer)
    study.report(round_id, study.member("importer", "researcher"))
    assert ok(importer.get(f"{study.url}/ledger/"))["entries"][-1]["event"] == "exposure"


def test_names_and_numbers_in_the_carried_ledger_are_not_used_again(app, importer):
    study, round_id, receipts = closed_round(app)
    study.codebook = ok(study.admin.post(f"{study.url}/codebooks/", {"features": studies.FEATURES}))["id"]
    study.open()
    study.machine("still sealed")
    made = ok(importer.upload(IMPORT, download(study.admin, round_id).zipped()))
    url = f"/api/studies/{made['id']}"
    codebook = ok(importer.post(f"{url}/codebooks/", {"features": studies.FEATURES}))["id"]
    ok(importer.upload(f"{url}/machine-runs/", study.label_file("new", "machine"), codebook=codebook))
    later, _receipts = follow_up(app, importer, made, "newcomer")

    report = download(importer, later).verify(*receipts).report.stated
    assert [sheet["rater"] for sheet in report["sheets"]] == ["human-02", "human-03", "human-05"]
    assert (report["round"]["number"], report["runs"][-1]["number"], report["runs"][-1]["codebook"]) == (
        3,
        3,
        3,
    )
