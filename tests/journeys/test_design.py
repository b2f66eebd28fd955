"""From the planner, through a balanced design and practice, to the desk."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.study import Study, ok


def check(page):
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_planner_follows_its_inputs_with_or_without_scripts(laptop, browser):
    for scripts in (False, True):
        page = browser(laptop, java_script_enabled=scripts)
        page.goto("/planner/?kappa=0.6&prevalence=0.09&scenes=100")
        band = page.locator("polygon.as-is").get_attribute("points")
        page.get_by_role("slider" if scripts else "spinbutton", name="Scenes", exact=True).fill("200")
        if not scripts:
            page.get_by_role("button", name="Update").click()
        expect(page.locator("#answer")).to_contain_text("from 0.37 to 0.78")
        assert page.locator("polygon.as-is").get_attribute("points") != band
    check(page)


def test_an_admin_designs_a_round_and_an_annotator_passes_its_practice(laptop, browser):
    study = Study(laptop, 300)
    study.machine()
    team = [study.member(name) for name in ("ana", "ben", "cem")]
    round_id = study.draft(*team)
    page = browser(laptop, study.admin)
    page.goto(f"/rounds/{round_id}/design/")
    page.get_by_label("A balanced sample").check()
    page.get_by_label("Scenes to draw").fill("100")
    page.get_by_role("checkbox", name="Simile").check()
    page.get_by_label("Each scene goes to a few").check()
    page.get_by_role("button", name="Save and update").click()
    expect(page.get_by_text("The design is saved.")).to_be_visible()
    page.get_by_label("Expected kappa for Simile").fill("0.6")
    page.get_by_label("Share of scenes with Simile").fill("0.09")
    expect(page.locator("#span1")).to_contain_text("0.26 to 0.85")
    check(page)

    page.get_by_role("link", name="Add a practice scene").click()
    page.get_by_label("Scene", exact=True).fill("The street was as quiet as snow.")
    page.get_by_label("present").check()
    page.get_by_label("Explanation").fill("“As quiet as snow” compares two things.")
    check(page)
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_label("Pass mark").fill("80")
    page.get_by_role("button", name="Save the pass mark").click()
    expect(page.get_by_text("The design is saved.")).to_be_visible()
    assert ok(study.admin.post(f"/api/rounds/{round_id}/open/"))["scenes"] == 100

    own = browser(laptop, team[0], viewport={"width": 375, "height": 740}, color_scheme="dark")
    own.goto(f"/rounds/{round_id}/desk/")
    own.get_by_role("link", name="practice").click()
    for answer, score, onward in (("absent", 0, "Try again"), ("present", 100, "Go on to the round")):
        own.get_by_label(answer).check()
        check(own)
        own.get_by_role("button", name="Check my answers").click()
        expect(own.get_by_text(f"You got {score}% right.")).to_be_visible()
        expect(own.get_by_text("compares two things")).to_be_visible()
        check(own)
        own.get_by_role("link", name=onward).click()
    expect(own.get_by_role("button", name="Start labelling")).to_be_visible()

    page.goto(f"/rounds/{round_id}/hand-on/")
    page.get_by_role("group", name="dropped out").get_by_label("cem").check()
    check(page)
    page.get_by_role("button", name="Hand on the scenes").click()
    expect(page.get_by_role("group", name="dropped out")).to_contain_text("ana: 0 of 100 scenes")
