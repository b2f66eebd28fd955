"""Saving labels: alone, all at once, and in a crowd."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any

import numpy as np
import requests

from benchmarks import simulated
from benchmarks.lab import Lab
from benchmarks.measuring import Row, timed
from benchmarks.ours import Blindlock, seated
from benchmarks.tool import Annotator, Tool
from tests.support.study import ok


def saves(lab: Lab) -> Iterator[Row]:
    """One annotator saves six labels and gets the next scene, over HTTP: the median of 200 saves
    (Label Studio: 30), after a few to warm up. Where Blindlock is set beside itself, the two cases take
    turns save by save, so that the machine's changing speed is no part of their ratio."""
    count, late = lab.pick(200, 10), lab.pick(5000, 100)

    def warm(tool: Tool, *names: str) -> list[Annotator]:
        annotators = tool.annotators(*names)
        for annotator in annotators:
            annotator.median_save(5)
        return annotators

    potato = warm(lab.potato, "alone")[0].median_save(count) if lab.potato else None
    studio = warm(lab.label_studio, "alone")[0].median_save(min(count, 30)) if lab.label_studio else None
    for database in lab.databases:
        alone, fresh, tired = warm(lab.blindlock(lab.medium, database), "alone", "fresh", "tired")
        usual, work = alone.median_save(count), f"{lab.medium:,} scenes, {database}"
        yield Row(work, usual, "Potato", potato, at_most=1 / 5)
        yield Row(work, usual, "Label Studio", studio)
        [on_large] = warm(lab.blindlock(lab.large, database), "alone")
        tired.median_save(late - tired.done - count // 2)
        at_first, at_late = _in_turns(fresh, tired, count)
        yield Row(f"At save {late:,}, {work}", at_late, "At first", at_first, at_most=1.3)
        at_medium, at_large = _in_turns(alone, on_large, count)
        work = f"{lab.large:,} scenes, {database}"
        yield Row(work, at_large, f"{lab.medium:,} scenes", at_medium, at_most=1.3)


def _in_turns(first: Annotator, second: Annotator, count: int) -> list[float]:
    return np.median([(first.save(), second.save()) for _ in range(count)], axis=0).tolist()


@dataclass
class Load:
    times: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def rate(self) -> float:
        return len(self.times) / self.seconds

    @property
    def p95(self) -> float:
        return float(np.percentile(self.times, 95))

    def error_row(self, work: str) -> Row:
        example = f" (such as {self.errors[0][:100]!r})" if self.errors else ""
        return Row(f"{work}, {len(self.times):,} saves{example}", len(self.errors), unit="errors", at_most=0)


def _load(
    annotators: list[Annotator], meanwhile: Callable[[], None], pause: tuple[int, int] = (0, 0)
) -> Load:
    """Everyone saves, pausing between saves, until `meanwhile` returns or their scenes run out."""
    load, over = Load(), Event()

    def work(seed: int, annotator: Annotator) -> None:
        draw = random.Random(seed)
        wait = draw.uniform(0, sum(pause) / 2)
        while not over.wait(wait) and annotator.done < len(annotator.labels) - 1:
            try:
                load.times.append(annotator.save())
            except (requests.RequestException, AssertionError) as error:
                load.errors.append(str(error))
            wait = draw.uniform(*pause)

    began = time.perf_counter()
    with ThreadPoolExecutor(len(annotators)) as pool:
        try:
            running = [pool.submit(work, *one) for one in enumerate(annotators)]
            meanwhile()
        finally:
            over.set()
    load.seconds = time.perf_counter() - began
    for one in running:
        one.result()
    return load


def sixteen(lab: Lab) -> Iterator[Row]:
    """Sixteen annotators save without a pause for six seconds."""

    def rush(tool: Tool) -> Load:
        annotators = tool.annotators(*(f"rusher{number}" for number in range(16)))
        return _load(annotators, partial(time.sleep, lab.pick(6, 2)))

    theirs = {peer.name: rush(peer) for peer in (lab.potato, lab.label_studio) if peer}
    for database in lab.databases:
        ours, work = rush(lab.blindlock(lab.medium, database)), f"{lab.medium:,} scenes, {database}"
        for name, target in (("Potato", 10), ("Label Studio", None)):
            peer = theirs.get(name)
            other = f"{name} ({len(peer.errors)} errors)" if peer and peer.errors else name
            yield Row(work, ours.rate, other, peer.rate if peer else None, "saves/s", at_least=target)
        yield ours.error_row(work)


def crowd(lab: Lab) -> Iterator[Row]:
    """Each annotator saves every 5 to 10 seconds. "Idle" is those saves alone. Then, in other studies,
    scenes and three raters' labels are imported without a break while reports are computed."""
    people, seconds = lab.pick(200, 20), lab.pick(15, 5)
    for database in lab.databases:
        tool = lab.blindlock(lab.medium, database)
        names = (f"crowd{number}" for number in range(people))
        annotators = tool.annotators(*names, labels_per_scene=3, max_scenes=lab.pick(100, 25))
        idle = _load(annotators, partial(time.sleep, seconds), (5, 10))
        busy = _load(annotators, _imports_and_reports(tool, seconds), (5, 10))
        work = f"{people} annotators, {lab.medium:,} scenes, {database}"
        yield Row(f"p95 of a save, {work}", busy.p95, "Idle", idle.p95, at_most=3)
        yield Row(f"Slowest save, {work}", max(busy.times), "Idle", max(idle.times))
        yield Load(idle.times + busy.times, idle.errors + busy.errors).error_row(work)


def _imports_and_reports(tool: Blindlock, seconds: float) -> Callable[[], None]:
    first = tool.new_study(tool.size)
    first_round = first.labelled_round(machines=1)

    def work() -> None:
        study, round_id, deadline = first, first_round, time.monotonic() + seconds
        while time.monotonic() < deadline:
            study.begin_closing(round_id)
            following = tool.new_study(tool.size)
            following_round = following.labelled_round(machines=1)
            study.await_report(round_id)
            study, round_id = following, following_round

    return work


def dealing(lab: Lab) -> Iterator[Row]:
    """Rounds that are sampled or shared out, on SQLite."""
    study = lab.blindlock(lab.large).study
    study.add_machine()
    [run] = ok(study.admin.get(f"{study.url}/machine-runs/"))["runs"]
    newcomer, *team = [study.member(f"dealt{number}") for number in range(1 + lab.pick(300, 10))]
    draw = {"method": "balanced", "size": 1000, "features": [simulated.FEATURES[-1]], "run": run["id"]}
    plans: dict[str, tuple[int, dict[str, Any]]] = {
        "10% repeats": (2, {"repeat_share": 0.1}),
        "2 labels a scene from 4 annotators": (4, {"labels_per_scene": 2}),
        f"crowd of {len(team)} at 100 scenes each": (len(team), {"labels_per_scene": 3, "max_scenes": 100}),
        "balanced draw of 1,000": (2, {"draw": draw}),
    }

    def post(round_id: int, action: str, **body: Any) -> float:
        return timed(lambda: ok(study.admin.post(f"/api/rounds/{round_id}/{action}/", body)))

    for title, (people, plan) in plans.items():
        round_id, work = study.draft(*team[:people], **plan), f"{lab.large:,} scenes, {title}"
        yield Row(f"Open: {work}", post(round_id, "open"))
        yield Row(f"Join: {work}", post(round_id, "annotators", annotators=[newcomer.name]))
        annotator = seated(team[0], round_id)
        yield Row(f"Slowest of 90 saves: {work}", max(annotator.save() for _ in range(90)))
        if "labels_per_scene" in plan:
            yield Row(f"Hand on: {work}", post(round_id, "hand-on", leaving=[team[0].name]))
