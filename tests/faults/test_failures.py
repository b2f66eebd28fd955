"""Errors, a full disk and a slow writer: what people are told, what is kept and what is logged."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
import requests

from tests.support.study import Study, csv_bytes, ok, usual_answers

LABEL = "zebra-17"


def in_browser(rig, person=None):
    """Submits a page's form as a browser would."""
    http = requests.Session()
    http.trust_env = False
    if person:
        http.cookies["sessionid"] = person.session

    def submit(path, **fields):
        http.get(rig.url + path)
        return http.post(rig.url + path, {"csrfmiddlewaretoken": http.cookies["csrftoken"], **fields})

    return submit


def started_sheet(rig):
    study = Study(rig)
    author = study.member("first")
    round_id = study.open(author)
    study.label(author, round_id, lock=False, note=LABEL)
    return study, author, round_id


def test_a_failed_report_shows_its_cause_and_can_be_retried(rigs):
    rig = rigs("laptop")
    study, _author, round_id = started_sheet(rig)

    with rig.failing_at("report.stored", LABEL):
        study.close(round_id)
    failure = study.admin.get(f"/api/rounds/{round_id}/report/")

    assert failure.status_code == 409
    assert "ValueError" in failure.json()["problems"][0]
    assert "in compute_report" in rig.log.read_text()
    assert LABEL not in failure.text + rig.log.read_text()
    ok(study.admin.post(f"/api/rounds/{round_id}/report/retry/"))
    assert study.report(round_id)["version"] == rig.report_count(round_id) == 1


def test_a_500_is_logged_without_labels_tokens_or_links(rigs):
    rig = rigs("laptop")
    _study, author, round_id = started_sheet(rig)
    link = rig.command("user", "add", "newcomer", "--link").stdout.split()[-1]

    with rig.failing_at("sheet.locked", f"{LABEL} {author.token}"):
        failure = author.post(f"/api/rounds/{round_id}/sheet/lock/")
    rig.sql("ALTER TABLE annotation_link RENAME TO hidden")
    try:
        assert requests.get(rig.url + link).status_code >= 500
    finally:
        rig.sql("ALTER TABLE hidden RENAME TO annotation_link")

    assert (failure.status_code, failure.json()["code"]) == (500, "server_error")
    log = rig.log.read_text()
    assert "500 for POST /api/rounds/<id:round_id>/sheet/lock/" in log
    assert "in lock_sheet" in log
    assert "for GET /link/<" in log
    for secret in (LABEL, author.token, author.session, re.findall(r"\w{20,}", link)[0]):
        assert secret not in log + failure.text


@contextmanager
def no_room(rig):
    """For SQLite the system refuses the web process's writes. PostgreSQL is made to raise its own error."""
    if rig.postgresql:
        rig.sql("CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
        for table in ("annotation_answer", "annotation_ledgerentry"):
            rig.sql(f"CREATE TRIGGER no_room AFTER INSERT OR UPDATE ON {table} EXECUTE FUNCTION no_room()")
        yield
        rig.sql("DROP FUNCTION no_room CASCADE")
        return
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("this system cannot limit another process's writes")
    web = rig.halves()[0]
    usual = web.rlimit(psutil.RLIMIT_FSIZE)

    def limit(sizes):
        for process in (web, *web.children()):  # Large uploads are read in a child.
            process.rlimit(psutil.RLIMIT_FSIZE, sizes)

    limit((0, usual[1]))
    yield
    limit(usual)


@pytest.mark.parametrize("kind", ["laptop", "server"])
def test_a_full_disk_gives_a_clear_error_and_no_damage(rigs, kind):
    rig = rigs(kind)
    study, author, round_id = started_sheet(rig)
    sheet = f"/api/rounds/{round_id}/sheet"
    scenes = csv_bytes(("scene", "text"), [(f"new{n}", f"{n} " + "rain " * 200) for n in range(4000)])
    changes = [
        lambda: author.put(f"{sheet}/1/", {"answers": {}}),
        lambda: author.post(f"{sheet}/lock/"),
        lambda: study.admin.upload(f"{study.url}/scenes/", scenes),
        lambda: study.admin.post(f"/api/rounds/{round_id}/close/", {"confirm": True}),
    ]
    before = rig.contents()

    with no_room(rig):
        replies = [change() for change in changes]
        page = in_browser(rig, study.admin)("/studies/new/", name="Snow")
        read = author.get(f"{sheet}/1/")

    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [(507, "disk_full")] * 4
    assert page.status_code == 507
    assert "probably full" in page.text
    assert ok(read)["note"] == LABEL
    assert rig.contents() == before
    assert rig.postgresql or rig.sql("PRAGMA integrity_check") == [("ok",)]
    for change in changes:
        ok(change())
    assert study.report(round_id)["version"] == 1


def test_reads_go_on_and_saves_wait_while_a_change_commits(rigs):
    rig = rigs("laptop")
    study, author, round_id = started_sheet(rig)
    sheet = f"/api/rounds/{round_id}/sheet"

    def save(_number):
        headers = {"Authorization": f"Token {author.token}"}
        return requests.put(f"{rig.url}{sheet}/1/", json={"answers": usual_answers(1)}, headers=headers)

    def upload():
        return study.admin.upload(f"{study.url}/scenes/", b"scene,text\nnew,A new scene.\n")

    with ThreadPoolExecutor(24) as pool, rig.paused_at("scenes.added", upload):
        saves = [pool.submit(save, number) for number in range(24)]
        for _ in range(30):
            assert ok(author.get(f"{sheet}/"))["done"] == 6
        assert not any(one.done() for one in saves)

    assert [one.result().status_code for one in saves] == [200] * 24
