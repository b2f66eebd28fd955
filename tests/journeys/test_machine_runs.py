"""Runs on a real worker: from the browser, the command line and a user's own script."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.labelers.mock_llm import MockLLM
from tests.support.site import Site, wait_for
from tests.support.study import Study, ok, scene_text


@pytest.fixture(scope="module")
def server():
    with MockLLM(delay=0.2) as running:
        yield running


@pytest.fixture(scope="module")
def installation(server, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), BLINDLOCK_LLM_URL=server.url) as running:
        yield running


def start_llm(study, **options):
    sent = {"name": "m", "codebook": study.codebook, "model": "mock", **options}
    return f"/api/machine-runs/{ok(study.admin.post(f'{study.url}/machine-runs/', sent))['id']}/"


def test_an_admin_tries_reviews_and_runs_an_llm(installation, server, browser):
    study = Study(installation)
    page = browser(installation, study.admin)
    page.goto(f"/studies/{study.id}/machines/")
    page.get_by_role("link", name="Run an LLM").click()
    page.get_by_label("Model", exact=True).fill("mock")
    page.get_by_label("Text", exact=True).fill(scene_text(0))
    page.get_by_role("button", name="Try it").click()
    page.get_by_role("button", name="show me anyway").click()
    expect(page.get_by_role("row", name="Simile")).to_contain_text("present")

    page.get_by_role("button", name="Review before starting").click()
    expect(page.locator(".highlight")).to_contain_text(server.url)
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_role("button", name="Release for download")).to_be_visible(timeout=60_000)
    expect(page.locator("#progress")).to_contain_text("6 of 6")


def test_the_command_runs_a_detector(installation, tmp_path):
    study = Study(installation)
    (tmp_path / "rules.yaml").write_text("simile: [rain]")
    arguments = ["--study", study.id, "--as", "admin", "--rules", tmp_path / "rules.yaml", "--wait"]
    result = installation.command("run", "words", *arguments)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "6 scenes done, 0 failed.")

    (tmp_path / "rules.yaml").write_text("#" * (8 * 2**20 + 1))
    assert "at most 8,388,608 bytes" in installation.command("run", "words", *arguments).stderr


def test_the_script_in_the_docs_posts_labels(installation):
    study = Study(installation)
    manual = (Path(__file__).parents[2] / "docs" / "machines.md").read_text()
    [script] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    script = script.replace("http://127.0.0.1:8000/api/studies/1", installation.url + study.url)
    script = script.replace("YOUR_TOKEN", study.admin.token).replace(
        '"codebook": 1', f'"codebook": {study.codebook}'
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    [run] = ok(study.admin.get(f"{study.url}/machine-runs/"))["runs"]
    assert (run["name"], run["done"]) == ("my-model", 6)


def test_long_runs_do_not_hold_up_a_report_and_can_be_cancelled(installation):
    study = Study(installation, scenes=2000)
    runs = [start_llm(study, concurrency=1) for _ in range(7)]
    wait_for(lambda: ok(study.admin.get(runs[0]))["done"])
    round_id = study.open()
    ok(study.admin.post(f"/api/rounds/{round_id}/close/"))
    wait_for(lambda: study.admin.get(f"/api/rounds/{round_id}/report/").status_code == 200)

    assert [ok(study.admin.post(f"{run}cancel/"))["status"] for run in runs] == ["cancelled"] * 7
    installation.finish_jobs()


def test_a_killed_worker_repeats_at_most_the_calls_in_flight(installation, server):
    study = Study(installation, scenes=80)
    server.calls.clear()
    run = start_llm(study, concurrency=4)
    wait_for(lambda: ok(study.admin.get(run))["done"] >= 8)
    installation.kill()
    assert len(server.calls) < 80
    installation.start()

    wait_for(lambda: ok(study.admin.get(run))["status"] == "finished")
    assert len({call.scene for call in server.calls}) == 80
    assert len(server.calls) <= 80 + 4
