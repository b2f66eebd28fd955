"""Installations whose every process may be killed, so they share no server with other tests."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.services import PostgreSQL, Redis
from tests.support.site import Site, wait_for

ANNOTATORS = ["first", "second", "third", "fourth"]


class Rig(Site):
    def __init__(self, folder, database=None, broker=None):
        self.services = {"postgresql": database, "redis": broker}
        tripwire = {"PYTHONPATH": str(Path(__file__).parent / "tripwire"), "TRIPWIRE_FOLDER": str(folder)}
        super().__init__(folder, database.url if database else "", broker.url if broker else "", **tripwire)

    def __enter__(self):
        self.start()
        # Now, because the process that makes accounts would not outlive the database.
        self.person("admin", owner=True)
        self.annotators = [self.person(name) for name in ANNOTATORS]
        return self

    def crash(self, victim):
        """kill -9. `serve` takes web and worker with it, and is started again, as are the services."""
        if victim == "worker":
            self.halves()[1].kill()
        else:
            part = self.services.get(victim, self)
            part.kill()
            part.start()

    @contextmanager
    def paused_at(self, event, action):
        """Run the block while `action` is stopped by the tripwire. Gives the action's future."""
        (self.folder / f"pause-{event}").touch()
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(action)
            wait_for((self.folder / "paused").exists)
            try:
                yield outcome
            finally:
                (self.folder / "paused").unlink()

    @contextmanager
    def failing_at(self, event, text):
        (self.folder / f"fail-{event}").write_text(text)
        try:
            yield
        finally:
            (self.folder / f"fail-{event}").unlink()

    def contents(self):
        """All but exposures: whoever sends a label file has seen it, even if storing it then fails."""
        tables = (
            "study codebook scene answer sheet round roundscene roundrun machinerun machinelabel job report"
        )
        rows = {table: self.sql(f"SELECT * FROM annotation_{table} ORDER BY id") for table in tables.split()}
        return rows, self.sql("SELECT hash FROM annotation_ledgerentry WHERE event != 'exposure' ORDER BY id")

    def report_count(self, round_id):
        return self.sql(f"SELECT COUNT(*) FROM annotation_report WHERE round_id = {round_id}")[0][0]


@pytest.fixture(scope="module")
def rigs(tmp_path_factory):
    """`rigs("laptop")` or `rigs("server")`, each started at first use."""
    started = {}

    def rig(kind):
        if kind not in started:
            services = [PostgreSQL, Redis] if kind == "server" else []
            if not all(service.program() for service in services):
                pytest.skip("the programs postgres and redis-server are not both installed")
            running = [stack.enter_context(service()) for service in services]
            started[kind] = stack.enter_context(Rig(tmp_path_factory.mktemp(kind), *running))
        return started[kind]

    with ExitStack() as stack:
        yield rig
