"""The desk in a browser, as an annotator uses it. `page` comes from the `browser` fixture."""

import json

from playwright.sync_api import expect

from tests.support.study import FEATURES, Study, csv_bytes, ok


def declare(page, round_id=None, *, independent=True):
    """Without a round, the page is already at the declaration."""
    if round_id is not None:
        page.goto(f"/rounds/{round_id}/desk/")
    page.get_by_label("No, I had no part in them" if independent else "Yes, I helped write them").check()
    page.get_by_label("I will work alone and without AI help").check()
    page.get_by_role("button", name="Start labelling").click()
    expect(page.locator("#work")).to_be_visible()


def shown_text(page):
    """The scene's text, or None once the review list has opened."""
    page.locator("#work:visible, #review-ready:visible").wait_for()
    return page.locator("#text").text_content() if page.locator("#work").is_visible() else None


def answer_scene(page, answers):
    """Answer a new scene by keyboard, from {feature: category}. A feature left out stays unanswered."""
    features = page.locator(".question").evaluate_all("all => all.map(one => one.dataset.feature)")
    for number, feature in enumerate(features):
        question = page.locator(".question").nth(number)
        if feature not in answers:
            page.keyboard.press("Enter")
        elif question.locator("input").count():
            page.keyboard.type(f"{answers[feature]}\n")
        else:
            value = json.dumps(str(answers[feature]), ensure_ascii=False)
            page.keyboard.type(question.locator(f"[value={value}]").get_attribute("data-keys"))


def label_all(page, answers_for):
    """Answer every remaining scene with `answers_for(text)`. Ends at the review list."""
    while (text := shown_text(page)) is not None:
        answer_scene(page, answers_for(text))


def lock(page):
    """Lock, confirming any missing labels, and return the receipt."""
    if not page.locator("#review").is_visible():
        page.get_by_role("button", name="Review and lock").click()
    expect(page.locator("#review-ready")).to_be_visible()
    if page.locator("#missing").is_visible():
        page.get_by_label("I want to lock without them").check()
    page.get_by_role("button", name="Lock my sheet").click()
    return page.locator("#receipt").inner_text()


def label_round(page, round_id, answers_for, *, independent=True):
    """The whole path, from the declaration to the receipt, which it returns."""
    declare(page, round_id, independent=independent)
    label_all(page, answers_for)
    return lock(page)


def expect_scene(page, position):
    expect(page.locator("#place")).to_contain_text(f"Scene {position} of")


def expect_saved(page):
    expect(page.locator("#sign")).to_have_text("Saved")


def unsent(page):
    return page.evaluate("localStorage.length")


class Annotator:
    """Someone with a sheet in a new open round, which a colleague shares."""

    def __init__(self, site, scenes=6, texts=(), features=FEATURES, username="ana", **plan):
        self.site, self.study = site, Study(site, 0 if texts else scenes, features)
        if texts:
            file = csv_bytes(("scene", "text"), enumerate(texts))
            ok(self.study.admin.upload(f"{self.study.url}/scenes/", file))
        self.person, self.colleague = self.study.member(username), self.study.member("ben")
        self.round = self.study.open(self.person, self.colleague, **plan)
        self.api = f"/api/rounds/{self.round}/sheet"

    def sit(self, browser, **options):
        """A page at the first scene."""
        page = browser(self.site, self.person, **options)
        declare(page, self.round)
        return page

    def saved(self, position):
        return ok(self.person.get(f"{self.api}/{position}/"))
