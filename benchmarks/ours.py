"""Blindlock, as `blindlock serve` runs it."""

import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks import simulated
from benchmarks.measuring import timed
from benchmarks.tool import PATIENCE, Annotator, Client, Tool
from tests.support.site import Person, Site, wait_for
from tests.support.study import Study, ok


def signed_in(person: Person) -> Client:
    """By cookie, like the desk and like both peers."""
    client = Client(person.site.url)
    client.cookies.set("sessionid", person.session)
    client.call("GET", "/account/")
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


class SimulatedStudy(Study):
    def __init__(self, site: Site, size: int) -> None:
        super().__init__(site, 0, simulated.CODEBOOK)
        self.size = size

    def add_scenes(self) -> float:
        return self._upload(f"{self.url}/scenes/", simulated.scene_file(self.size))

    def add_machine(self, name: str = simulated.MACHINES[0]) -> float:
        file = simulated.label_file(name, self.size)
        return self._upload(f"{self.url}/machine-runs/", file, codebook=self.codebook)

    def add_sheet(self, round_id: int, name: str) -> float:
        file = simulated.label_file(name, self.size)
        return self._upload(f"/api/rounds/{round_id}/sheets/", file, independent=True)

    def _upload(self, path: str, file: bytes, **fields: Any) -> float:
        return timed(lambda: ok(self.admin.upload(path, file, **fields)))

    def labelled_round(self, machines: int, humans: int = 2) -> int:
        """An open round whose sheets are all locked."""
        for name in simulated.MACHINES[:machines]:
            self.add_machine(name)
        round_id = self.open()
        for name in simulated.HUMANS[:humans]:
            self.add_sheet(round_id, name)
        return round_id

    def begin_closing(self, round_id: int) -> None:
        ok(self.admin.post(f"/api/rounds/{round_id}/close/", {"confirm": True}))

    def await_report(self, round_id: int) -> None:
        wait_for(lambda: "features" in ok(self.admin.get(f"/api/rounds/{round_id}/report/")), PATIENCE)

    def close(self, round_id: int) -> None:
        self.begin_closing(round_id)
        self.await_report(round_id)

    def run(self, name: str, **labeler: Any) -> None:
        """Start a machine run, and wait until it has labelled every scene."""
        body = {"name": name, "codebook": self.codebook} | labeler
        run, deadline = ok(self.admin.post(f"{self.url}/machine-runs/", body)), time.monotonic() + PATIENCE
        while run["status"] in ("queued", "running") and time.monotonic() < deadline:
            time.sleep(0.05)
            run = ok(self.admin.get(f"/api/machine-runs/{run['id']}/"))
        assert (run["status"], run["done"], run["failed"]) == ("finished", self.size, 0), run


class Blindlock(Tool):
    name, first_page, scene_selector, keys = "Blindlock", "/sign-in/", "#text", tuple("111111")

    def __init__(self, folder: Path, size: int, **site_options: str) -> None:
        super().__init__(folder, size)
        self.site = self.push(Site(folder, **site_options))
        self.url = self.site.url

    def prepare(self) -> None:
        self.first_start_seconds = timed(self.start)
        self.study = self.new_study(self.size)

    def launch(self) -> None:
        self.site.launch()

    def stop(self) -> None:
        self.site.kill()

    def processes(self) -> list[psutil.Process]:
        return self.site.processes()

    def new_study(self, size: int) -> SimulatedStudy:
        study = SimulatedStudy(self.site, size)
        if size:
            study.add_scenes()
        return study

    def annotators(self, *names: str, **plan: Any) -> list[Annotator]:
        people = [self.study.member(name) for name in names]
        round_id = self.study.open(*people, **plan)
        return [seated(person, round_id) for person in people]


def seated(person: Person, round_id: int) -> Annotator:
    client, sheet = signed_in(person), f"/api/rounds/{round_id}/sheet"
    state = client.call("POST", f"{sheet}/start/", json={"independent": True}).json()

    def send(answers: dict[str, str]) -> None:
        position = state["next"]["position"]
        state.update(client.call("PUT", f"{sheet}/{position}/", json={"answers": answers}).json())

    return Annotator(client, f"/rounds/{round_id}/desk/", simulated.labels(person.name, state["total"]), send)
