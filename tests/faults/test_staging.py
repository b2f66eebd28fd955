"""On SQLite a large change is stored in many transactions. Saves go on between them, yet it is whole."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support.site import Site
from tests.support.study import Study, csv_bytes, ok, scene_text, usual_answers

SIZE = 10_000
KINDS = {
    "scenes": "Scene",
    "run": "MachineLabel",
    "sheet": "Answer",
    "opening": "RoundScene",
    "bundle": "Answer",
}


def scene_file(numbers):
    return csv_bytes(("scene", "text"), [(f"s{n}", scene_text(n)) for n in numbers])


class Stage:
    """A study with an annotator at work and a draft, and each kind of large change to it."""

    def __init__(self, rig, kind):
        self.rig, self.kind, self.model = rig, kind, KINDS[kind]
        study = self.study = Study(rig, scenes=SIZE)
        self.admin, self.author = study.admin, study.member("first")
        if kind == "bundle":
            self.round = study.open()
            ok(self.sheet())
            study.close(self.round)
            self.zip = self.admin.get(f"/api/rounds/{self.round}/bundle.zip").content
        self.round, self.draft = study.open(self.author), study.draft(study.member("second"))
        ok(self.author.post(f"/api/rounds/{self.round}/sheet/start/", {"independent": True}))
        rig.finish_jobs()
        self.change = getattr(self, kind)

    def scenes(self):
        return self.admin.upload(f"{self.study.url}/scenes/", scene_file(range(SIZE, 2 * SIZE)))

    def run(self):
        file = self.study.label_file("model", "machine")
        return self.admin.upload(f"{self.study.url}/machine-runs/", file, codebook=self.study.codebook)

    def sheet(self):
        file = self.study.label_file("visitor", "human")
        return self.admin.upload(f"/api/rounds/{self.round}/sheets/", file, independent=True)

    def opening(self):
        return self.admin.post(f"/api/rounds/{self.draft}/open/")

    def bundle(self):
        return self.admin.upload("/api/studies/import/", self.zip, "bundle.zip")

    def halfway(self):
        return self.rig.paused_at(self.model, self.change)

    def rows(self):
        return self.rig.sql(f"SELECT COUNT(*) FROM annotation_{self.model}")[0][0]

    def seen(self):
        study = [f"{self.study.url}/{part}" for part in ("", "machine-runs/", "rounds/", "codebooks/")]
        paths = ("/api/studies/", *study, f"/api/rounds/{self.round}/", f"/api/rounds/{self.draft}/")
        return [ok(self.admin.get(path)) for path in paths]

    def assert_lands_whole(self, rows_before):
        ok(self.change())
        assert self.rows() == rows_before + SIZE


@pytest.fixture
def rig(rigs):
    return rigs("laptop")


@pytest.mark.parametrize("kind", KINDS)
def test_halfway_nothing_shows_and_saves_go_on(rig, kind):
    stage = Stage(rig, kind)
    seen, rows = stage.seen(), stage.rows()

    with stage.halfway() as outcome:
        assert rows < stage.rows() < rows + SIZE
        assert stage.seen() == seen
        ok(stage.author.put(f"/api/rounds/{stage.round}/sheet/1/", {"answers": usual_answers(1)}))

    ok(outcome.result())
    assert stage.rows() == rows + SIZE
    assert not rig.sql("SELECT 1 FROM annotation_study WHERE is_staged")


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_kill_leaves_is_gone_after_the_restart(rig, kind):
    stage = Stage(rig, kind)
    before, rows = rig.contents(), stage.rows()

    with stage.halfway() as outcome:
        rig.crash("serve")

    assert isinstance(outcome.exception(), requests.ConnectionError)
    assert rig.contents() == before
    stage.assert_lands_whole(rows)


@pytest.mark.parametrize("kind", ["scenes", "run"])
def test_when_only_the_upload_process_dies_it_says_so_and_the_next_import_is_whole(rig, kind):
    stage = Stage(rig, kind)
    seen, rows = stage.seen(), stage.rows()

    with stage.halfway() as outcome:
        [reader] = rig.halves()[0].children()
        reader.kill()
        assert (outcome.result().status_code, outcome.result().json()["code"]) == (500, "server_error")

    assert stage.seen() == seen
    stage.assert_lands_whole(rows)


@pytest.mark.parametrize("kind", ["scenes", "bundle"])
def test_an_import_stops_before_the_disk_is_full_and_leaves_nothing(rig, kind):
    stage = Stage(rig, kind)
    before = rig.contents()

    (rig.folder / "little-room").touch()
    refused = stage.change()
    (rig.folder / "little-room").unlink()

    assert (refused.status_code, refused.json()["code"]) == (507, "disk_full")
    assert rig.contents() == before


def test_a_command_neither_waits_for_an_import_nor_disturbs_it(rig):
    stage = Stage(rig, "scenes")
    rows = stage.rows()

    with stage.halfway():
        assert rig.spawn("user", "add", "newcomer").wait(60) == 0

    assert stage.rows() == rows + SIZE


def test_a_bundle_is_not_imported_for_an_account_that_has_gone_meanwhile(rig):
    stage = Stage(rig, "bundle")
    stage.admin, before = rig.person("leaver", owner=True), rig.contents()

    with stage.halfway() as outcome:
        rig.sql("UPDATE annotation_user SET is_active = FALSE WHERE username = 'leaver'")

    assert outcome.result().status_code == 403
    assert rig.contents() == before


def test_a_run_started_halfway_through_an_import_has_only_the_earlier_scenes(rig):
    stage = Stage(rig, "scenes")
    detector = {"name": "rules", "codebook": stage.study.codebook, "rules": {"simile": ["rain"]}}

    with stage.halfway():
        run = ok(stage.admin.post(f"{stage.study.url}/machine-runs/", detector))
    rig.finish_jobs()

    run = ok(stage.admin.get(f"/api/machine-runs/{run['id']}/"))
    assert (run["status"], run["total"], run["done"]) == ("finished", SIZE, SIZE)


def test_a_second_import_waits_for_the_first(rig):
    stage = Stage(rig, "scenes")
    other, file = rig.person("fourth"), scene_file(range(2 * SIZE - 5, 2 * SIZE + 5))
    stage.study.member(other.name, "admin")

    with ThreadPoolExecutor(1) as pool, stage.halfway() as first:
        second = pool.submit(other.upload, f"{stage.study.url}/scenes/", file)
        time.sleep(1)
        assert not second.done()

    assert (ok(first.result())["added"], ok(second.result())["added"]) == (SIZE, 5)
    assert ok(other.get(f"{stage.study.url}/"))["scenes"] == 2 * SIZE + 5


@pytest.mark.parametrize(
    ("kind", "meanwhile", "reason"),
    [
        ("sheet", ("POST", "/api/rounds/{round}/close/", {"confirm": True}), "only into an open round"),
        (
            "sheet",
            ("POST", "{study.url}/machine-runs/", {"name": "visitor", "rules": {"simile": ["rain"]}}),
            "already has a rater",
        ),
        (
            "opening",
            ("POST", "/api/rounds/{draft}/design/", {"draw": {"method": "random", "size": 9}}),
            "was changed",
        ),
    ],
    ids=["closed", "name taken", "draft edited"],
)
def test_what_changes_meanwhile_is_checked_at_the_end(rig, kind, meanwhile, reason):
    stage, (method, path, body) = Stage(rig, kind), meanwhile
    body = body | {"codebook": stage.study.codebook} if "rules" in body else body

    with stage.halfway() as outcome:
        staged = f"SELECT MAX(id) FROM annotation_{stage.model}"
        [(last_staged,)] = rig.sql(staged)
        ok(stage.admin.request(method, path.format(**vars(stage)), json=body))

    assert outcome.result().status_code == 409
    assert reason in outcome.result().json()["reason"]
    assert rig.sql(staged)[0][0] < last_staged
    rig.finish_jobs()


@pytest.mark.parametrize(("kind", "into"), [("scenes", "laptop"), ("run", "server")])
def test_a_backup_made_halfway_restores_without_it(rig, kind, into, request, tmp_path):
    stage = Stage(rig, kind)
    rows = stage.rows()
    with stage.halfway():
        assert rig.command("backup", tmp_path / "halfway").returncode == 0

    target = Site(tmp_path, **(request.getfixturevalue("services") if into == "server" else {}))
    try:
        assert "Restored and verified" in target.command("restore", tmp_path / "halfway").stdout
        assert target.sql(f"SELECT COUNT(*) FROM annotation_{stage.model}") == [(rows,)]
    finally:
        target.__exit__()


def test_commits_wait_for_the_disk_again_afterwards(rig):
    script = (
        "from annotation.models import Scene; from annotation.models.spells import *\n"
        "try: insert_in_spells(Scene, ['no_such_column'], [[1]])\n"
        "except Exception: print(run_sql('PRAGMA synchronous', []))"
    )
    assert rig.command("shell", "--no-imports", "-c", script).stdout == "[(2,)]\n"
