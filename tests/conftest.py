import os
import shutil
from pathlib import Path

import pytest
from django.utils import translation

from tests.support.site import Site

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("BLINDLOCK_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def default_language():
    """A request made in this process leaves its language active."""
    yield
    translation.deactivate()


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "reference").is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


@pytest.fixture
def app(db):
    """The application in this process, inside a transaction that is rolled back."""
    from tests.support.app import App

    return App()


@pytest.fixture(scope="session")
def services():
    urls = {name: os.environ.get(f"BLINDLOCK_TEST_{name.upper()}") for name in ("postgresql", "redis")}
    if not all(urls.values()):
        pytest.skip("BLINDLOCK_TEST_POSTGRESQL and BLINDLOCK_TEST_REDIS name no servers")
    return urls


@pytest.fixture(scope="module", params=["laptop", "server"])
def site(request, tmp_path_factory):
    """A running installation, once on SQLite and once on PostgreSQL and Redis."""
    urls = request.getfixturevalue("services") if request.param == "server" else {}
    with Site(tmp_path_factory.mktemp("site"), **urls) as running:
        yield running


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    """A running installation on SQLite, for tests in which the database makes no difference."""
    with Site(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browser(chromium):
    """`browser(site, person)` gives a page that is signed in. A script error or CSP breach fails the test."""
    contexts, errors = [], []

    def new_page(site, person=None, **options):
        context = chromium.new_context(
            **{"base_url": site.url, "viewport": {"width": 1280, "height": 860}} | options
        )
        contexts.append(context)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
        )
        if person:
            context.add_cookies([{"name": "sessionid", "value": person.session, "url": site.url}])
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert not errors
