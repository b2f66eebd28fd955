"""A large upload is answered by a process of its own, since reading it would keep saves from the interpreter.

The process runs the same application, and pulls the request's body through a pipe as that reads it.
"""

import io
import logging
import multiprocessing
import queue
import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from multiprocessing.connection import Connection
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

LARGE = 256 * 1024  # Bytes. A smaller file is read in less time than a process takes to start.
AT_ONCE = 4  # Further uploads are answered in the web process.
CHUNK = 2**20


class Answer(NamedTuple):
    status: str
    headers: list[tuple[str, str]]
    body: bytes


class LargeUploads:
    """WSGI middleware. `load` gives the application in a new process, and one such is kept for next time."""

    def __init__(self, application: WSGIApplication, load: Callable[[], WSGIApplication]) -> None:
        self.application, self.load = application, load
        self.places = threading.Semaphore(AT_ONCE)
        self.spare: queue.Queue[Connection] = queue.Queue(1)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if int(environ.get("CONTENT_LENGTH") or 0) < LARGE or not self.places.acquire(blocking=False):
            return self.application(environ, start_response)
        try:
            answer = self._ask(environ)
        finally:
            self.places.release()
        # After a refusal some of the body may be unread. The server then hangs up, and senders must be told.
        start_response(answer.status, [*answer.headers, ("Connection", "close")])
        return [answer.body]

    def _ask(self, environ: WSGIEnvironment) -> Answer:
        pipe = self._process()
        try:
            pipe.send({name: value for name, value in environ.items() if isinstance(value, str)})
            while not isinstance(message := pipe.recv(), Answer):
                pipe.send_bytes(environ["wsgi.input"].read(message))
        except (EOFError, OSError):
            pipe.close()
            return _failure(environ)
        try:
            self.spare.put_nowait(pipe)
        except queue.Full:
            pipe.close()  # Which ends the process.
        return message

    def _process(self) -> Connection:
        try:
            pipe = self.spare.get_nowait()
            if not pipe.poll():  # A waiting process says nothing, unless it has ended.
                return pipe
        except (queue.Empty, OSError):
            pass
        spawning = multiprocessing.get_context("spawn")
        pipe, its_end = spawning.Pipe()
        with its_end:
            spawning.Process(target=_serve, args=(self.load, its_end), daemon=True).start()
        return pipe


def _failure(environ: WSGIEnvironment) -> Answer:
    from django.core.handlers.wsgi import WSGIRequest

    from annotation.pages.errors import server_error

    logging.getLogger(__name__).error("The process reading an upload stopped. Memory may be short.")
    response = server_error(WSGIRequest(environ))
    return Answer(f"{response.status_code} {response.reason_phrase}", [*response.items()], response.content)


class _Body(io.RawIOBase):
    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.pipe.send(min(len(buffer), CHUNK))
        return self.pipe.recv_bytes_into(buffer)


def _serve(load: Callable[[], WSGIApplication], pipe: Connection) -> None:
    application = load()
    try:
        while True:
            environ = pipe.recv() | {"wsgi.input": io.BufferedReader(_Body(pipe), CHUNK)}
            pipe.send(_answer(application, environ))
    except (EOFError, ConnectionError):
        return


def _answer(application: Any, environ: WSGIEnvironment) -> Answer:
    head: list[Any] = []
    with closing(application(environ, lambda *started: head.extend(started))) as response:
        return Answer(head[0], head[1], b"".join(response))
