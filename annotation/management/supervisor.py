"""The small process behind `serve`, `demo` and `web`: it starts the others and restarts any that dies."""

import errno
import ipaddress
import multiprocessing
import os
import socket
import sys
import threading
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from typing import Any

from django.core.management.base import CommandError

from annotation.config import logs
from annotation.management import processes

# On SQLite, saves wait during a long write, and there must be threads left for those who only read.
# On PostgreSQL each thread holds one of the server's connections.
SQLITE_THREADS, POSTGRESQL_THREADS = 64, 12
RESTART_PAUSE = 1.0
_spawning = multiprocessing.get_context("spawn")


def add_port(parser: ArgumentParser) -> None:
    def port(text: str) -> int:
        if not 1 <= int(text) <= 65535:
            raise ArgumentTypeError("a port is a number from 1 to 65535")
        return int(text)

    parser.add_argument("--port", type=port, default=8000, help="default: 8000")


class Supervisor:
    """`welcome(address)` runs in a child once the database is ready, and returns the text to print."""

    def __init__(self, host: str, port: int, welcome: Callable[[str], str], *, with_worker: bool) -> None:
        self.ip, self.port, self.with_worker = _claimable_ip(host, port), port, with_worker
        name = socket.gethostname() if self.ip.is_unspecified else f"[{host}]" if ":" in host else host
        self.welcome = partial(
            welcome, os.environ.get("BLINDLOCK_URL", "").rstrip("/") or f"http://{name}:{port}"
        )
        if not os.environ.get("BLINDLOCK_URL") and not os.environ.get("BLINDLOCK_ALLOWED_HOSTS"):
            # On a network, people come by whichever name or number this machine has there.
            os.environ["BLINDLOCK_ALLOWED_HOSTS"] = name if self.ip.is_loopback else "*"
        self.may_answer, self.let_answer = _spawning.Pipe(duplex=False)
        self.greeting, self.greeter = _spawning.Pipe(duplex=False)

    def run(self, web_processes: int = 1) -> None:
        from annotation.config import settings  # Here, so that a wrong setting is reported once.

        self._start_background(self.welcome)
        from granian import Granian
        from granian.constants import Interfaces
        from granian.log import LogLevels

        on_postgresql = settings.DATABASES["default"]["ENGINE"].endswith("postgresql")
        server = Granian(
            "blindlock",
            address=str(self.ip),
            port=self.port,
            interface=Interfaces.WSGI,
            workers=web_processes,
            blocking_threads=POSTGRESQL_THREADS if on_postgresql else SQLITE_THREADS,
            respawn_failed_workers=True,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
            log_dictconfig=logs.for_granian(),
        )
        server.on_startup(threading.Thread(target=self._watch_background, args=[server], daemon=True).start)
        try:
            server.serve(target_loader=partial(processes.load_web, self.may_answer), wrap_loader=False)
        finally:
            server.interrupt_signal = True
            self.background.kill()

    def _start_background(self, welcome: Callable[[], str] | None) -> None:
        arguments = (welcome, self.greeter, self.with_worker)
        self.background = _spawning.Process(target=processes.background, args=arguments)
        self.background.start()

    def _watch_background(self, server: Any) -> None:
        wait([self.greeting, self.background.sentinel])
        if not self.greeting.poll():
            os._exit(1)  # The child has said why, and the web processes end with this one.
        self._wait_until_listening()
        print(self.greeting.recv(), flush=True)
        self.let_answer.send(True)
        self.background.join()
        while self.with_worker:
            time.sleep(RESTART_PAUSE)
            if server.interrupt_signal:
                return
            print("The worker stopped, and is being started again.", file=sys.stderr, flush=True)
            self._start_background(None)
            self.background.join()

    def _wait_until_listening(self) -> None:
        host = {4: "127.0.0.1", 6: "::1"}[self.ip.version] if self.ip.is_unspecified else str(self.ip)
        while True:
            try:
                return socket.create_connection((host, self.port), timeout=1).close()
            except OSError:
                time.sleep(0.01)


def _claimable_ip(host: str, port: int) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Granian would share a port with another Granian in silence, so it is tried here first."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return ipaddress.ip_address(probe.getsockname()[0])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = "Stop the program that has it, or choose another with --port."
            raise CommandError(f"Port {port} is already in use. {advice}") from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
