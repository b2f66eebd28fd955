"""A real installation: `blindlock serve` with its worker, on loopback, in a folder of its own."""

import os
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg
import requests

SIGN_IN = """
import sys
from django.conf import settings
from django.test import Client
from annotation.models import User
from annotation.operations.tokens import create_token
for line in sys.stdin:
    name, owner = line.split()
    user, client = User.objects.create_user(name, is_owner=owner == "True"), Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    print(create_token(user, "tests"), client.cookies[settings.SESSION_COOKIE_NAME].value, flush=True)
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


class Person:
    def __init__(self, site, name, token, session):
        self.site, self.name, self.token, self.session = site, name, token, session
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Authorization"] = f"Token {token}"

    def request(self, method, path, **options):
        return self.http.request(method, self.site.url + path, timeout=300, **options)

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, body=None):
        return self.request("POST", path, json=body or {})

    def put(self, path, body):
        return self.request("PUT", path, json=body)

    def upload(self, path, data, name="file.csv", **fields):
        return self.request("POST", path, files={"file": (name, data)}, data=fields)


class Site:
    """`postgresql` and `redis` are servers' URLs; without them it runs on SQLite and the filesystem queue."""

    def __init__(self, folder, postgresql="", redis="", **environment):
        self.folder, self.port, self.people = Path(folder), free_port(), {}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.url, self.log = f"http://127.0.0.1:{self.port}", self.folder / "serve.log"
        self.server = self.registrar = None
        self.postgresql, self.database = postgresql, f"blindlock_{uuid.uuid4().hex}"
        self.database_url = f"{postgresql}/{self.database}" if postgresql else ""
        if postgresql:
            with psycopg.connect(f"{postgresql}/postgres", autocommit=True) as admin:
                admin.execute(f"CREATE DATABASE {self.database}")
        self.env = os.environ | {
            "BLINDLOCK_DATA_DIR": str(self.folder / "data"),
            "DATABASE_URL": self.database_url,
            "REDIS_URL": redis and f"{redis}/{secrets.randbelow(1000)}",
            "PYTHONUNBUFFERED": "1",
            **environment,
        }

    def spawn(self, *arguments, **options):
        return subprocess.Popen([sys.executable, "-m", "annotation", *arguments], env=self.env, **options)

    def command(self, *arguments):
        command = [sys.executable, "-m", "annotation", *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=300)

    def launch(self, command="serve", *options):
        with self.log.open("a") as log:
            self.server = self.spawn(
                command, "--port", str(self.port), *options, stdout=log, stderr=log, start_new_session=True
            )

    def start(self, *arguments):
        self.launch(*arguments)
        wait_for(self.answers)
        return self

    def answers(self):
        assert self.server.poll() is None, self.log.read_text()
        with suppress(requests.RequestException):
            return requests.get(f"{self.url}/healthz", timeout=5).ok

    def processes(self):
        """The supervisor, then all that it has started."""
        supervisor = psutil.Process(self.server.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def halves(self):
        """The web process and the worker."""
        children = [one for one in self.processes()[0].children() if "spawn_main" in " ".join(one.cmdline())]
        web = next(c for c in children if any(one.status == "LISTEN" for one in c.net_connections()))
        return web, next((child for child in children if child != web), None)

    def kill(self):
        started = self.processes() if self.server.poll() is None else []
        with suppress(ProcessLookupError):
            os.killpg(self.server.pid, signal.SIGKILL)
        self.server.wait()
        wait_for(lambda: all(map(has_ended, started)))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.server:
            self.kill()
        if self.registrar:
            self.registrar.kill()
            self.registrar.communicate()
        if self.postgresql:
            with (
                suppress(psycopg.Error),
                psycopg.connect(f"{self.postgresql}/postgres", autocommit=True) as admin,
            ):
                admin.execute(f"DROP DATABASE {self.database} WITH (FORCE)")

    def person(self, name, owner=False):
        """An account with a token and a browser session. One process makes them all, which is quicker."""
        if name not in self.people:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            self.registrar = self.registrar or self.spawn("shell", "--no-imports", "-c", SIGN_IN, **pipes)
            print(name, owner, file=self.registrar.stdin, flush=True)
            self.people[name] = Person(self, name, *self.registrar.stdout.readline().split())
        return self.people[name]

    def sql(self, statement):
        """Go behind the application's back, as someone with the database's password could."""
        path = self.folder / "data" / "blindlock.sqlite3"
        connection = (
            psycopg.connect(self.database_url) if self.postgresql else sqlite3.connect(path, timeout=60)
        )
        with closing(connection):
            cursor = connection.execute(statement)
            rows = cursor.fetchall() if cursor.description else []
            connection.commit()
            return rows

    def finish_jobs(self):
        wait_for(
            lambda: not self.sql("SELECT 1 FROM annotation_job WHERE state IN ('queued', 'running')"), 300
        )
