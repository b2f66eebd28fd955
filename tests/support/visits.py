"""Steps that people take in the browser, outside the desk."""

from playwright.sync_api import expect

from tests.support.accounts import PASSWORD


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def create_account(page, link, name):
    """From a set-up link or an invitation."""
    page.goto(link)
    page.get_by_label("Choose a name").fill(name)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same password again").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    expect(page.get_by_role("button", name=name, exact=True)).to_be_visible()
    return page


def invite(page, role, *names):
    """On the People page. Returns a link for each name."""
    page.get_by_label("Who is it for?").fill("\n".join(names))
    for one in ("Annotator", "Researcher"):
        page.get_by_role("group", name="Roles", exact=True).get_by_label(one).set_checked(one == role)
    press(page, "Make invitation links")
    return [page.locator("#new-links").get_by_label(name).input_value() for name in names]


def choose_file(page, name, data):
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    page.get_by_label("File", exact=True).set_input_files(file)


def close_round(page):
    """From an open round's page, once every sheet is locked."""
    follow(page, "Close the round")
    expect(page.get_by_text("Every sheet is locked.")).to_be_visible()
    press(page, "Close the round")


def read_report(page, *, warned):
    """On the way to the report. Those who have not seen its labels are warned first."""
    if warned:
        press(page, "Show me")
    expect(page.locator(".finding").first).to_be_visible(timeout=120_000)


def table(page, name):
    """Its rows, as {heading: text}."""
    region = page.get_by_role("region", name=name).first
    region.wait_for()
    headings, *rows = region.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )
    return [dict(zip(headings, row, strict=True)) for row in rows]


def download(page, link):
    """The path of the file that this link gives."""
    with page.expect_download() as started:
        link.click()
    return started.value.path()
