"""The report's pages, on simulated labels."""

import html
import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.gate import splits
from annotation.models import Exposure
from annotation.operations.auditing import audit_installation
from tests.support.app import body
from tests.support.study import FEATURES, Study, csv_bytes, ok, usual_answers

SCRIPT = "<script>alert(1)</script>"
PAGES = ("", "feature/", "scenes/", "split/?field=language", "?svg=forest-plot")


def words(reply):
    assert reply.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", reply.content.decode())).split())


def links(reply):
    return [html.unescape(link) for link in re.findall(r'href="([^"]+)"', reply.content.decode())]


def listed(reply):
    return [scene["key"] for scene in reply.context["scenes"]]


def changing(changes):
    return lambda number: usual_answers(number) | changes.get(number, {})


def closed(study, *raters, **plan):
    """A closed round with a sheet for each of `raters`, which give the answers to a scene's number."""
    people = [study.member(f"person{number}") for number in range(len(raters))]
    round_id = study.open(*people, **plan)
    for person, answers in zip(people, raters, strict=True):
        study.label(person, round_id, answers)
    study.close(round_id)
    return round_id


def test_the_page_waits_for_the_worker_then_offers_a_retry(app, monkeypatch):
    study = Study(app)
    round_id = study.open(ana := study.member("ana"))
    study.label(ana, round_id)
    ok(study.admin.post(f"/api/rounds/{round_id}/close/"))
    url = f"/rounds/{round_id}/report/"
    assert b"data-live" in study.admin.view(url).content

    with monkeypatch.context() as broken:
        broken.setattr("reliability.build_report", lambda *_, **__: 1 / 0)
        app.finish_jobs()
    failed = study.admin.view(url)
    assert "ZeroDivisionError" in words(failed) and b"data-live" not in failed.content

    study.admin.pages.post(f"{url}retry/")
    app.finish_jobs()
    assert "Needs a second person" in words(study.admin.view(url))


@pytest.mark.parametrize("page", PAGES)
def test_every_page_is_behind_the_gate(app, page):
    study = Study(app)
    ana, rita = study.member("ana"), study.member("rita", "researcher")
    round_id = study.open(ana)
    study.label(ana, round_id)
    url = f"/rounds/{round_id}/report/{page}"
    assert study.admin.view(url).status_code == 403
    study.close(round_id)
    assert ana.view(url).status_code == 403
    assert app.person("outsider").view(url).status_code == 404
    assert "Stay blind" in words(rita.pages.get(url))
    assert not Exposure.objects.filter(user=rita.user).exists()
    assert rita.view(url).status_code == 200
    assert Exposure.objects.filter(user=rita.user, what="results").exists()


def test_next_steps_link_to_where_they_are_taken(app):
    study = Study(app, 24)
    rita = study.member("rita", "researcher")
    alone = closed(study, usual_answers)
    assert f"/rounds/{alone}/follow-up/" in links(study.admin.view(f"/rounds/{alone}/report/"))
    assert f"/rounds/{alone}/follow-up/" not in links(rita.view(f"/rounds/{alone}/report/"))

    both = closed(study, usual_answers, changing({n: {"simile": "present"} for n in (0, 2, 4)}))
    planner = "/planner/?scenes=24&raters=2&threshold=0.6&prevalence=0.438&kappa=0.75"
    assert planner in links(rita.view(f"/rounds/{both}/report/"))


def test_a_pair_has_its_figures_in_one_row_and_a_cell_lists_its_scenes(app):
    study = Study(app, 20)
    misses = {1: {"simile": "absent"}, 2: {"simile": "present"}, 4: {"simile": "present"}}
    study.machine("model", changing(misses))
    page = study.admin.view(f"/rounds/{closed(study, usual_answers)}/report/feature/?feature=simile")
    # The table is 9/2/1/8.
    row = r"model \(machine\) 20 85.0% 0.70 \(0.\d\d to 0.\d\d\) 50.0% 55.0% 81.8% 90.0%"
    assert re.search(row, words(page))
    cells = {link.split("&row=")[1]: link for link in links(page) if "&row=" in link}
    assert listed(study.admin.view(cells["0&column=1"])) == ["s2", "s4"]
    assert listed(study.admin.view(cells["1&column=0"])) == ["s1"]


def test_scenes_are_sorted_by_disagreement_and_paged(app):
    study = Study(app, 24)
    study.machine("model", changing({9: {"tension": "high"}, 5: {"simile": "absent"}}))
    other = changing({3: {"tension": "medium"}, 6: {"tension": "high"}, 7: {"simile": "absent"}})
    url = f"/rounds/{closed(study, usual_answers, other)}/report/scenes/"
    assert listed(study.admin.view(f"{url}?feature=tension"))[:4] == ["s6", "s3", "s9", "s0"]
    assert listed(study.admin.view(f"{url}?feature=simile"))[:3] == ["s7", "s5", "s0"]
    assert listed(study.admin.view(f"{url}?feature=simile&order=machines"))[:3] == ["s5", "s7", "s0"]
    assert listed(study.admin.view(f"{url}?order=uploaded&page=2")) == ["s20", "s21", "s22", "s23"]


def test_notes_and_marks_show_beside_the_text_and_stay_text(app):
    study = Study(app, 0, [FEATURES[0] | {"name": SCRIPT, "group": SCRIPT}])
    rows = [("s0", f"Scene 0: 👩‍🌾 like a {SCRIPT}", SCRIPT)]
    ok(study.admin.upload(f"{study.url}/scenes/", csv_bytes(("scene", "text", "language"), rows)))
    run = {"name": SCRIPT, "codebook": study.codebook, "rules": {"simile": ["like"]}}
    ok(study.admin.post(f"{study.url}/machine-runs/", run))
    app.finish_jobs()
    round_id = study.open(ana := study.member("ana"), allow_highlights=True)
    remarks = {"note": f"zebra {SCRIPT}", "unsure": True, "highlights": {"simile": [[13, 19]]}}
    study.label(ana, round_id, lambda _: {"simile": "present"}, **remarks)
    study.close(round_id)

    page = study.admin.view(f"/rounds/{round_id}/report/scenes/")
    marks = [(one.text, len(one.people), len(one.machines)) for one in page.context["scenes"][0]["pieces"]]
    assert marks[1:3] == [("like", 1, 1), (" a", 1, 0)]
    assert f"Note: zebra {SCRIPT}" in words(page) and "Unsure" in words(page)
    for url in [*(f"/rounds/{round_id}/report/{one}" for one in PAGES), f"/studies/{study.id}/history/"]:
        served = body(study.admin.view(url)).decode()
        assert SCRIPT not in served and html.escape(SCRIPT) in served


def test_a_run_under_other_wording_is_not_listed_beside_the_labels(app):
    study = Study(app)
    study.machine("old-model")
    reworded = [FEATURES[0] | {"definition": "Something else."}, FEATURES[1]]
    study.codebook = ok(study.admin.post(f"{study.url}/codebooks/", {"features": reworded}))["id"]
    url = f"/rounds/{closed(study, usual_answers)}/report/scenes/?feature="
    assert "old-model" in words(study.admin.view(url + "tension"))
    assert "old-model" not in words(study.admin.view(url + "simile"))


def test_the_overview_says_what_qualifies_each_sheet_and_run(app):
    study = Study(app)
    ana, ben = study.member("ana"), study.member("ben")
    study.member("admin", "annotator")
    study.machine("early")
    round_id = study.open(ana, ben, study.admin)
    study.label(ana, round_id, independent=False)
    study.label(study.admin, round_id)
    file = study.label_file("elsewhere", "human")
    ok(study.admin.upload(f"/api/rounds/{round_id}/sheets/", file, independent=True))
    study.close(round_id)
    study.machine("late", lambda number: {"simile": "absent"})
    app.finish_jobs()

    url = f"/rounds/{round_id}/report/"
    page = words(study.admin.view(url))
    for expected in (
        "6 of 6 0 of 12 Yes Saw other labels of these scenes before locking.",
        "6 of 6 12 of 12 No Helped write the codebook or the scenes.",
        "Never started. Incomplete.",
        "Imported: declared, not verified.",
        "12 None Before the reveal",
        "6 Not in the run: 6 After the reveal",
    ):
        assert expected in page
    first = study.admin.view(f"{url}?version=1")
    assert "a later one has replaced" in words(first) and "Not in the run" not in words(first)
    assert f"{url}feature/?feature=simile&version=1" in links(first)


def test_an_enriched_round_with_repeats_and_someone_left_out(app):
    study = Study(app, 120)

    def rare(number):
        return usual_answers(number) | {"simile": "absent" if number % 10 else "present"}

    study.machine("guide", rare)
    people = [study.member(name) for name in ("ana", "ben", "cem")]
    round_id = study.draft(*people)
    draw = {"method": "balanced", "size": 24, "features": ["simile"], "run": 1}
    ok(study.admin.post(f"/api/rounds/{round_id}/design/", {"draw": draw, "repeat_share": 0.2}))
    ok(study.admin.post(f"/api/rounds/{round_id}/open/"))
    for person, answers in zip(people, (rare, rare, usual_answers), strict=True):
        study.label(person, round_id, answers)
    study.close(round_id)
    careless = study.report(round_id)["sheets"][-1]["rater"]
    ok(study.admin.post(f"/api/rounds/{round_id}/leave-out/", {"rater": careless, "reason": "Misread it."}))
    app.finish_jobs()

    page = words(study.admin.view(f"/rounds/{round_id}/report/"))
    for expected in (
        "This set was enriched",
        "The verdicts use the figures as drawn",
        "Simile present guide, corrected by the people 10.0%",
        "Simile, without them People People agree 24 100.0%",
        "Simile, with everyone People",
        "Left out: Misread it.",
        "agreement with themselves",
    ):
        assert expected in page
    assert "Each pair, weighted to the corpus" in words(
        study.admin.view(f"/rounds/{round_id}/report/feature/")
    )


def test_numbers_have_no_matrix_and_an_empty_round_still_has_pages(app):
    study = Study(app, 8, [{"key": "age", "name": "Age", "definition": "In years.", "scale": "interval"}])
    round_id = closed(study, lambda n: {"age": n * 1.5}, lambda n: {"age": n * 1.5 + (n == 3)})
    page = words(study.admin.view(f"/rounds/{round_id}/report/feature/"))
    assert "ICC(2,1)" in page and "Confusion matrices" not in page
    assert listed(study.admin.view(f"/rounds/{round_id}/report/scenes/"))[0] == "s3"

    study.close(empty := study.open(study.member("idle")))
    assert [study.admin.view(f"/rounds/{empty}/report/{one}").status_code for one in PAGES] == [200] * 5


def test_charts_download_as_svg_and_bad_addresses_are_not_found(app):
    study = Study(app)
    url = f"/rounds/{closed(study, usual_answers, usual_answers)}/report/"
    for chart in (
        "?svg=1",
        "feature/?svg=heat-map",
        "feature/?svg=prevalence",
        "split/?field=language&svg=1",
    ):
        reply = study.admin.view(url + chart)
        assert reply["Content-Disposition"].startswith("attachment")
        assert ElementTree.fromstring(body(reply)).tag == "{http://www.w3.org/2000/svg}svg"
    for bad in (
        "?version=9",
        "?version=²",
        "feature/?feature=%00",
        "scenes/?order=x",
        "scenes/?a=x&b=y&row=0&column=0",
        "split/?field=%00",
    ):
        assert study.admin.view(url + bad).status_code == 404


def test_a_split_is_computed_on_each_group_and_is_an_exposure(app, monkeypatch):
    study = Study(app, 24)
    round_id = closed(study, usual_answers, changing({n: {"tension": "high"} for n in (1, 3, 7)}))
    url = f"/rounds/{round_id}/report/split/?field=language&feature=tension"
    groups = ok(study.admin.get(f"/api{url}"))["groups"]
    agreement = [one["report"]["features"]["tension"]["ceiling"]["agreement"] for one in groups]
    assert [(one["value"], one["scenes"]) for one in groups] == [("en", 12), ("tr", 12)]
    assert agreement == [1, 0.75]
    assert Exposure.objects.filter(user=study.admin.user, what="metadata", subject="language").exists()
    assert "tr People" in words(study.admin.view(url))

    monkeypatch.setattr(splits, "MAX_GROUPS", 1)
    assert "This field has 2 different values" in words(study.admin.view(url))
    assert study.admin.get(f"/api{url}").status_code == 400


def test_history_marks_new_wording_and_warns_once(app):
    study = Study(app)
    rita = study.member("rita", "researcher", "annotator")
    closed(study, usual_answers, usual_answers)
    more = csv_bytes(("scene", "text"), [("s6", "Scene 6: more rain.")])
    ok(study.admin.upload(f"{study.url}/scenes/", more))
    reworded = [FEATURES[0] | {"definition": "Something else."}, FEATURES[1]]
    study.codebook = ok(study.admin.post(f"{study.url}/codebooks/", {"features": reworded}))["id"]
    closed(study, usual_answers, usual_answers, name="Second")

    url = f"/studies/{study.id}/history/"
    assert "Stay blind" in words(rita.pages.get(url))
    assert not Exposure.objects.filter(user=rita.user).exists()
    tracks = rita.view(url).context["tracks"]
    assert [[step.reworded for step, _plot in one["steps"]] for one in tracks] == [
        [False, True],
        [False, False],
    ]
    assert Exposure.objects.filter(user=rita.user).count() == 2
    assert audit_installation().problems == []
    assert b"wording changed" in body(rita.view(f"{url}?svg=simile"))

    study.open(rita, name="Third")
    assert rita.view(url).context["withheld"] == ["First", "Second", "Third"]
    assert not rita.view(url).context["tracks"]
    assert study.admin.view(url).context["withheld"] == ["Third"]


def test_history_gives_no_figure_that_is_being_replaced(app):
    study = Study(app)
    closed(study, usual_answers, usual_answers)
    url = f"/studies/{study.id}/history/"

    study.machine("latecomer")
    waiting = study.admin.view(url)
    app.finish_jobs()

    assert "The report of First is not ready yet" in words(waiting)
    assert not waiting.context["tracks"]
    assert len(study.admin.view(url).context["tracks"]) == 2


def test_queries_do_not_grow_and_figures_come_from_the_stored_report(app):
    def queries(scenes, people):
        study = Study(app, scenes)
        url = f"/rounds/{closed(study, *[usual_answers] * people)}/report/"
        study.admin.view(url)
        for page in ("", "feature/"):
            with CaptureQueriesContext(connection) as seen:
                study.admin.view(url + page)
            assert not [
                query for query in seen if re.search("annotation_(answer|roundscene|scene)\\b", query["sql"])
            ]
            yield len(seen)

    assert list(queries(4, 2)) == list(queries(12, 4))


def test_the_calculator_needs_no_sign_in(db):
    def page(query):
        return words(Client().get(f"/calculator/?{query}"))

    assert "Kappa 0.800" in page("tp=18&fp=2&fn=2&tn=18") and "0.095" in page("tp=18&fp=2&fn=2&tn=18")
    derived = page("scenes=100&positives_a=9&positives_b=17&kappa=0,564")
    assert "8 9 1 82" in derived and "They were not counted from labels." in derived
    assert "No table fits" in page("scenes=100&positives_a=9&positives_b=17&kappa=0.999")
    assert "must add up to between 1 and" in page("tp=0&fp=0&fn=0&tn=0")
    assert "exactly as it was printed" in page("scenes=9&positives_a=1&positives_b=1&kappa=high")
