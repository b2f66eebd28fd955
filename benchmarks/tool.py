"""What the three tools have in common, so that one piece of code measures them all."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, Self

import psutil
import requests

from benchmarks import simulated
from benchmarks.measuring import timed

PATIENCE = 900  # Seconds.


class Client(requests.Session):
    """One connection with cookies, as a browser has. A refusal raises."""

    def __init__(self, url: str, *, keep_alive: bool = True) -> None:
        super().__init__()
        self.url, self.keep_alive, self.trust_env = url, keep_alive, False

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        reply = self.request(method, self.url + path, timeout=PATIENCE, **options)
        if not self.keep_alive:
            self.close()
        if not reply.ok:
            raise requests.HTTPError(f"{reply.status_code} for {path}: {reply.text[:300]}", response=reply)
        return reply


@dataclass
class Annotator:
    """`send` saves one scene's answers and fetches the next scene."""

    client: Client
    desk: str
    labels: list[list[bool]]
    send: Callable[[dict[str, str]], None]
    done: int = 0

    def save(self) -> float:
        seconds = timed(self.send, simulated.answers(self.labels[self.done]))
        self.done += 1
        return seconds

    def median_save(self, count: int) -> float:
        return median(self.save() for _ in range(count))


class Tool(ExitStack, ABC):
    """A server holding `size` scenes. Leaving the context stops it."""

    name: str
    url: str
    first_page: str
    scene_selector: str
    keys: tuple[str, ...]  # Answer all six features, and move on.

    def __init__(self, folder: Path, size: int) -> None:
        super().__init__()
        self.folder, self.size = folder, size

    def __enter__(self) -> Self:
        try:
            self.prepare()
        except BaseException:
            self.close()
            raise
        return self

    @abstractmethod
    def prepare(self) -> None:
        """Start for the first time, and load the scenes."""

    @abstractmethod
    def launch(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def processes(self) -> list[psutil.Process]: ...

    @abstractmethod
    def annotators(self, *names: str) -> list[Annotator]:
        """Signed in, each at their first scene."""

    def start(self) -> None:
        self.launch()
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self.processes():
            with suppress(requests.ConnectionError), Client(self.url) as client:
                client.call("GET", self.first_page)
                return
            time.sleep(0.02)
        raise RuntimeError(f"{self.name} did not start: {(self.folder / 'serve.log').read_text()[-2000:]}")

    @cached_property
    def start_seconds(self) -> float:
        times = []
        for _ in range(7):
            self.stop()
            times.append(timed(self.start))
        return median(times)

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self.processes()) / 1e6
