"""A study's whole life at three sizes, to find what is slow and what grows faster than its data."""

import json
import re
import subprocess
from collections.abc import Container, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks import simulated
from benchmarks.lab import Lab
from benchmarks.measuring import Row, amount, print_table, timed
from benchmarks.ours import Blindlock, SimulatedStudy, seated, signed_in
from benchmarks.tool import PATIENCE, Client
from tests.support.site import Site
from tests.support.study import ok

LIST_ROUTES = """
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.urls import get_resolver
for view, route, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns):
    if not hasattr(view, "view_class") or hasattr(view.view_class, "get"):
        print("/" + route)
"""
FORECAST = {"kappa": 0.75, "prevalence": 0.09, "scenes": 100}
QUERIES: dict[str, dict[str, Any]] = {
    "/planner/": FORECAST,
    "/report/split/": {"field": "source"},
    "/annotator/": {"rater": simulated.HUMANS[0]},
    "/conduct/": {"rater": simulated.HUMANS[0]},
}
SLOWEST = 20
LONG_JOB, LONG_DOWNLOAD, NOISE = 10, 0.5, 0.1  # Seconds.


class Life:
    """`times` has each job's seconds, and `statuses` what the routes that were not timed answered."""

    def __init__(self, tool: Blindlock, size: int, routes: list[str]) -> None:
        self.site, self.folder, self.size, self.routes = tool.site, tool.folder, size, routes
        self.study = SimulatedStudy(self.site, size)
        self.annotator = self.study.member("swept")
        self.viewers = [signed_in(self.study.admin), signed_in(self.annotator)]
        self.ids = {
            "study_id": self.study.id,
            "codebook_id": self.study.codebook,
            "user_id": 1,
            "position": 1,
        }
        self.in_study = ("--study", self.study.id, "--as", self.study.admin.name)
        self.times: dict[str, float] = {}
        self.long_downloads: set[str] = set()
        self.statuses: dict[str, set[int]] = {route: set() for route in routes}

    def file(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def command(self, name: str, *arguments: object, site: Site | None = None) -> None:
        def run() -> None:
            words = [*name.split(), *map(str, arguments)]
            with (site or self.site).spawn(
                *words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            ) as process:
                try:
                    _, errors = process.communicate(timeout=PATIENCE)
                finally:
                    process.kill()
            assert process.returncode == 0, (words, errors)

        self.times[f"blindlock {name}"] = timed(run)

    def post(self, action: str, body: dict[str, Any] | None = None, viewer: int = 0) -> None:
        path = f"/api/rounds/{self.ids['round_id']}/{action}/"
        self.times[f"POST /api/rounds/N/{action}/"] = timed(
            self.viewers[viewer].call, "POST", path, json=body
        )

    def get_all(self, state: str) -> None:
        """A round's routes in each of its states, and the others once it has closed."""
        for route in self.routes:
            names = re.findall(r"<\w+:(\w+)>", route)
            if set(names) <= self.ids.keys() and ("round_id" in names or state == "closed"):
                self._get(route, f" ({state})" if "round_id" in names else "")

    def _get(self, route: str, suffix: str) -> None:
        """As the first of the admin and the annotator who is given the page."""
        url = self.site.url + re.sub(r"<\w+:(\w+)>", lambda found: str(self.ids[found[1]]), route)
        query = next((query for ending, query in QUERIES.items() if route.endswith(ending)), None)
        options: dict[str, Any] = {"params": query, "allow_redirects": False, "timeout": PATIENCE}

        statuses: list[int] = []

        def fetch(viewer: Client) -> None:
            # Holding a download of hundreds of megabytes would time this process's memory.
            with viewer.get(url, stream=True, **options) as reply:
                for _chunk in reply.iter_content(2**20):
                    pass
            statuses.append(reply.status_code)

        for viewer in self.viewers:
            seconds = timed(fetch, viewer)
            self.statuses[route].update(statuses)
            if statuses[-1] == 200:
                if _is_file(route) and seconds < LONG_JOB:
                    seconds = min(seconds, timed(fetch, viewer))
                self.times[f"GET {_short(route)}{suffix}"] = seconds
                if route.endswith("bundle.zip"):
                    self.file("bundle.zip", viewer.get(url, **options).content)
                elif _is_file(route) and seconds > LONG_DOWNLOAD:
                    self.long_downloads.add(route)
                return

    def set_up(self) -> None:
        labels = self.file("labels.csv", simulated.label_file(simulated.MACHINES[0], self.size))
        self.command(
            "import scenes", self.file("scenes.csv", simulated.scene_file(self.size)), *self.in_study
        )
        self.command("import labels", labels, *self.in_study)
        [run] = ok(self.study.admin.get(f"{self.study.url}/machine-runs/"))["runs"]
        self.ids |= {"run_id": run["id"], "round_id": self.study.draft(self.annotator)}
        self.get_all("draft")

    def label(self) -> None:
        round_id = self.ids["round_id"]
        self.post("open")
        self.times["POST /api/rounds/N/sheets/"] = self.study.add_sheet(round_id, simulated.HUMANS[0])
        self.post("sheet/start", {"independent": True}, viewer=1)
        self.times["PUT /api/rounds/N/sheet/N/"] = seated(self.annotator, round_id).median_save(9)
        # Saving a whole sheet would take minutes, so the rest is copied from the machine's labels.
        self.site.sql(
            "UPDATE annotation_answer SET revision = 1, labels = machine.labels"
            " FROM annotation_machinelabel AS machine"
            " WHERE machine.scene_id = annotation_answer.scene_id AND revision = 0"
        )
        self.site.sql("UPDATE annotation_sheet SET done = total WHERE locked_at IS NULL")
        self.get_all("open")
        self.post("sheet/lock", viewer=1)

    def close(self) -> None:
        self.post("close", {"confirm": True})
        self.times["The report, after closing"] = timed(self.study.await_report, self.ids["round_id"])
        ok(self.study.admin.post(f"/api/machine-runs/{self.ids['run_id']}/release/"))
        self.get_all("closed")

    def hand_over(self, services: dict[str, str]) -> None:
        backup = self.folder / "backup.blindlock"
        self.command("verify", self.folder / "bundle.zip")
        self.command("backup", backup)
        with ExitStack() as stack:  # Entering a site would start it.
            self.command("restore", backup, site=stack.push(Site(self.folder / "restored", **services)))
        self.post("follow-up", {"annotators": [self.study.member("later").name]})
        rules = self.file("rules.json", json.dumps({simulated.FEATURES[0]: ["rain"]}).encode())
        self.command("run", "rules", "--rules", rules, "--wait", *self.in_study)
        self.command("user add", "newcomer")

    def work_offline(self) -> None:
        files = [simulated.label_file(name, self.size) for name in simulated.HUMANS]
        self.command("report", self.file("people.csv", files[0] + files[1].partition(b"\n")[2]))
        self.command("plan", "--kappa", 0.75, "--prevalence", 0.09, "--scenes", self.size)
        self.command("table", *(self.size * tenths // 10 for tenths in (2, 1, 1, 6)))
        self.command(
            "derive", "--scenes", self.size, "--positives", *[self.size * 3 // 10] * 2, "--kappa", "0.524"
        )


def _short(route: str) -> str:
    return re.sub(r"<.*?>", "N", route)


def _is_file(route: str) -> bool:
    return bool(Path(route).suffix)


def _routes(site: Site) -> list[str]:
    """Those that may answer a GET. A file that pages and the API both serve is fetched once."""
    listed = site.command("shell", "--no-imports", "-c", LIST_ROUTES)
    assert listed.returncode == 0, listed.stderr
    api = [route for route in listed.stdout.split() if route.startswith("/api/")]
    files = {Path(route).name for route in api if _is_file(route)}
    return api + [
        route for route in listed.stdout.split() if route not in api and Path(route).name not in files
    ]


def _live(lab: Lab, size: int, database: str, skipped: Container[str] = ()) -> Life:
    with lab.own_blindlock(0, database) as tool:
        life = Life(tool, size, [route for route in _routes(tool.site) if route not in skipped])
        life.set_up()
        life.label()
        life.close()
        life.hand_over(lab.services(database))
        if database == lab.databases[0]:
            life.work_offline()
    return life


def sweep(lab: Lab) -> Iterator[Row]:
    """Every GET route in the URL configuration, the commands that end by themselves, and the main writes,
    in a study of two people and a machine. Each runs once, so that no cache hides its cost; a download,
    which has no cache, is the quicker of two tries unless it takes over ten seconds.
    Growth is from the middle size to the largest; a job under 0.1 s is too noisy to miss the target.
    Without --all-jobs, a download (other than the bundle) that takes over half a second at the middle
    size is skipped at the largest."""
    sizes, rows = (lab.small, lab.medium, lab.large), []
    for database in lab.databases:
        lives = [_live(lab, size, database) for size in sizes[:2]]
        lives.append(_live(lab, lab.large, database, () if lab.options.all_jobs else lives[1].long_downloads))
        jobs = {job: [life.times.get(job) for life in lives] for job in lives[0].times}
        steep = [job for job, times in jobs.items() if _outgrows(times, sizes)]
        gaps = [job for job, times in jobs.items() if None in times]
        slowest = sorted(jobs, key=lambda job: -(jobs[job][-1] or 0))
        shown = slowest if lab.options.all_jobs else dict.fromkeys(slowest[:SLOWEST] + steep + gaps)
        print_table(
            [database, *(f"{size:,} scenes" for size in sizes), "Growth", "Target 12×"],
            ([f"`{job}`", *_cells(jobs[job], job in steep)] for job in shown),
        )
        untimed = {route: got for route, got in lives[-1].statuses.items() if 200 not in got}
        listed = (f"`{_short(route)}` {sorted(got) or 'needs a link'}" for route, got in untimed.items())
        print(f"\nNot timed, with the statuses they gave: {', '.join(listed)}.\n", flush=True)
        statuses = (pair for life in lives for pair in life.statuses.items())
        broken = {_short(route) for route, got in statuses if max(got, default=0) >= 500}
        work = f"Outgrowing their data, of {len(jobs) - len(gaps)} timed at every size, {database}"
        rows += [
            Row(work, len(steep), unit="jobs", at_most=0),
            Row(" ".join([f"Server errors, {database}", *broken]), len(broken), unit="routes", at_most=0),
        ]
    yield from rows


def _outgrows(times: list[float | None], sizes: tuple[int, ...]) -> bool:
    steps = pairwise((seconds, size) for seconds, size in zip(times, sizes, strict=True) if seconds)
    return any(
        later > NOISE and later / earlier > 1.2 * more / fewer for (earlier, fewer), (later, more) in steps
    )


def _cells(times: list[float | None], steep: bool) -> list[str]:
    *_, middle, largest = times
    growth = f"{largest / middle:.1f}×" if middle and largest else ""
    verdict = "**not met**" if steep else "met" if growth else "not measured"
    return [*(amount(seconds) if seconds else "–" for seconds in times), growth, verdict]
