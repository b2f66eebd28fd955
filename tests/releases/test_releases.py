"""What a released version stored opens whole in this one. The files here are never made again."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support.site import Person, Site
from tests.support.study import ok

RELEASES = sorted(bundle.parent for bundle in Path(__file__).parent.glob("*/bundle.zip"))
NEW_TOKEN = (
    "from annotation.models import User; from annotation.operations.tokens import create_token;"
    "print(create_token(User.objects.get(username={!r}), 'tests'))"
)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param, json.loads(gzip.decompress((request.param / "expected.json.gz").read_bytes()))


def signed_in(site, name):
    return Person(
        site, name, site.command("shell", "--no-imports", "-c", NEW_TOKEN.format(name)).stdout.strip(), ""
    )


def assert_verifies(site, bundle, kept):
    result = site.command("verify", bundle, *(f"--receipt={receipt}" for receipt in kept["receipts"]))
    assert result.returncode == 0, result.stdout + result.stderr


def assert_round_is_whole(site, admin, round_id, kept):
    address = f"/api/rounds/{round_id}"
    assert ok(admin.get(f"{address}/report/")) == kept["report"]
    assert admin.get(f"{address}/labels.csv").text == kept["labels"]
    assert admin.get(f"{address}/report.html").status_code == 200
    (site.folder / "again.zip").write_bytes(admin.get(f"{address}/bundle.zip").content)
    assert_verifies(site, site.folder / "again.zip", kept)


def assert_installation_is_whole(site, kept):
    assert_round_is_whole(site, signed_in(site, "admin"), kept["round"], kept)
    assert ok(signed_in(site, "third").post(f"/api/rounds/{kept['open_round']}/sheet/lock/"))["done"] == 24


def test_its_database_opens(release, tmp_path):
    folder, kept = release
    (tmp_path / "data").mkdir()
    database = gzip.decompress((folder / "blindlock.sqlite3.gz").read_bytes())
    (tmp_path / "data" / "blindlock.sqlite3").write_bytes(database)
    site = Site(tmp_path)
    site.sql("UPDATE sqlite_sequence SET seq = 7 WHERE name = 'annotation_study'")  # As if some were deleted.
    with site:
        assert_installation_is_whole(site, kept)
        assert ok(site.person("owner", owner=True).post("/api/studies/", {"name": "New"}))["id"] == 8


@pytest.mark.parametrize("set_up", ["laptop", "server"])
def test_its_backup_restores(release, set_up, request, tmp_path):
    folder, kept = release
    site = Site(tmp_path, **(request.getfixturevalue("services") if set_up == "server" else {}))
    restored = site.command("restore", folder / "backup.blindlock")
    with site:
        assert restored.returncode == 0, restored.stderr
        assert_installation_is_whole(site, kept)


def test_its_bundle_verifies_and_imports(release, tmp_path):
    folder, kept = release
    with Site(tmp_path) as site:
        assert_verifies(site, folder / "bundle.zip", kept)
        owner = site.person("owner", owner=True)
        study = ok(owner.upload("/api/studies/import/", (folder / "bundle.zip").read_bytes(), "bundle.zip"))
        rounds = ok(owner.get(f"/api/studies/{study['id']}/rounds/"))["rounds"]
        assert_round_is_whole(site, owner, rounds[-1]["id"], kept)
