"""`serve`, `web` and `worker` as an operator meets them."""

import gzip
import os
import re
import signal
import socket
from pathlib import Path

import pytest
import requests

from annotation import cli
from annotation.management.large_uploads import LARGE
from tests.support.site import Site, has_ended, wait_for
from tests.support.study import Study

TRIGGERS = "SELECT name FROM sqlite_master WHERE type = 'trigger' ORDER BY name"


@pytest.fixture
def idle(tmp_path):
    """An installation that has not been started."""
    site = Site(tmp_path)
    yield site
    site.__exit__()


def test_help_lists_our_commands_and_makes_no_data_folder(idle):
    ours = {path.stem for path in Path(cli.__file__).parent.glob("management/commands/[a-z]*.py")}

    listed = set(re.findall(r"^  (\w+) ", idle.command().stdout, re.MULTILINE))

    assert listed == ours - {"translations"}  # That one is for developers.
    assert "--port" in idle.command("serve", "--help").stdout
    assert not (idle.folder / "data").exists()


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["srve"], {}, "There is no command called 'srve'"),
        (["serve", "--port", "70000"], {}, "from 1 to 65535"),
        (["serve"], {"DATABASE_URL": "localhost/labels"}, "DATABASE_URL must look like"),
        (["serve"], {"DATABASE_URL": "postgresql://me@/labels?host=/nowhere"}, "The database cannot be used"),
        (["worker"], {"BLINDLOCK_URL": "labels.example.org"}, "BLINDLOCK_URL must look like"),
        (["backup", "nothing.blindlock"], {}, "There is no installation here"),
    ],
)
def test_a_mistake_gets_a_message(idle, arguments, environment, message):
    idle.env |= environment

    result = idle.command(*arguments, *(["--port", idle.port] if arguments == ["serve"] else []))

    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_first_start_prints_a_set_up_link_and_keeps_its_port_to_itself(idle):
    idle.start()

    address, link = re.findall(r"http://\S+", idle.log.read_text())
    second = idle.command("serve", "--port", idle.port)

    assert address == f"{idle.url}/"
    assert 'type="password"' in requests.get(link).text
    assert requests.get(address, headers={"Host": "elsewhere.example"}).status_code == 400
    assert f"Port {idle.port} is already in use" in second.stderr
    assert second.returncode == 1


def test_a_later_start_mends_triggers_and_backs_up_only_before_migrating(idle):
    idle.command("user", "add", "owner", "--owner")
    triggers, backups = idle.sql(TRIGGERS), idle.folder / "data" / "backups"
    idle.sql("DROP TRIGGER blindlock_answer_update")

    idle.start().kill()
    assert idle.sql(TRIGGERS) == triggers
    assert "/link/" not in idle.log.read_text()
    assert not backups.exists()

    assert idle.command("migrate", "sessions", "zero").returncode == 0
    idle.start()
    [backup] = backups.iterdir()
    assert b'"sessions"' not in gzip.decompress(backup.read_bytes()).splitlines()[0]
    assert b'"owner"' in gzip.decompress(backup.read_bytes())
    assert idle.sql("SELECT * FROM django_session") == []
    assert idle.sql(TRIGGERS) == triggers

    idle.sql(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('annotation', '9999_x', '2030-01-01')"
    )
    assert "made by a newer release" in idle.command("worker").stderr


def test_on_a_network_it_answers_by_any_name(idle):
    idle.start("serve", "--host", "0.0.0.0")

    assert requests.get(f"{idle.url}/sign-in/", headers={"Host": "lab-pc:8000"}).status_code == 200
    assert f"http://{socket.gethostname()}:{idle.port}/link/" in idle.log.read_text()


def test_a_dead_web_process_or_worker_is_replaced(idle):
    first = idle.start().halves()

    for process in first:
        process.kill()
    wait_for(lambda: all(map(has_ended, first)) and idle.answers())

    study = Study(idle)
    round_id = study.open(study.member("annotator"))
    study.close(round_id)
    assert study.report(round_id)["version"] == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_leaves_no_process_behind(idle, stop):
    requests.post(idle.start().url, data=b"x" * LARGE)  # Which starts one more.
    processes = idle.processes()
    assert len(processes) >= 3
    assert idle.halves()[0].children()

    with requests.Session() as browser:  # Which keeps its connection open.
        browser.get(idle.url)
        (os.killpg if stop == signal.SIGINT else os.kill)(idle.server.pid, stop)  # As Ctrl+C does.
        idle.server.wait(60)

    assert idle.server.returncode == (-stop if stop == signal.SIGKILL else 0)
    wait_for(lambda: all(map(has_ended, processes)), 30)
    assert not re.search("Traceback|started again", idle.log.read_text())


def test_behind_tls_the_deployment_check_is_clean(idle):
    idle.env["BLINDLOCK_URL"] = "https://labels.example.org"
    proxied = {"Host": "labels.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}

    check = idle.command("check", "--deploy", "--fail-level", "WARNING")
    page = requests.get(f"{idle.start().url}/sign-in/", headers=proxied, allow_redirects=False)

    assert check.returncode == 0, check.stderr
    assert page.status_code == 200
    assert "Secure" in page.headers["Set-Cookie"]
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert "https://labels.example.org/link/" in idle.log.read_text()
