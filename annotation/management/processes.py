"""What runs inside the web and worker processes. Django is loaded only when one of them asks."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NoReturn
from wsgiref.types import WSGIApplication

from annotation.management.large_uploads import LargeUploads


def load_web(may_answer: Connection) -> WSGIApplication:
    """Loads while another process migrates. Requests wait until `may_answer` has something to read."""
    application = LargeUploads(_application(), _upload_application)
    # Each query lets go of the GIL, and beside a long export would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    ready = threading.Event()

    def watch() -> None:
        may_answer.poll(None)
        ready.set()

    def when_ready(environ: Any, start_response: Any) -> Any:
        ready.wait()
        return application(environ, start_response)

    threading.Thread(target=watch, daemon=True).start()
    return when_ready


def _application() -> WSGIApplication:
    _become_child()
    gc.disable()  # Loading makes no garbage, and looking for it would take a sixth of the time.
    try:
        from django.urls import get_resolver

        from annotation.config.wsgi import application

        get_resolver().check()
        return application
    finally:
        gc.freeze()
        gc.enable()


def _upload_application() -> WSGIApplication:
    application = _application()
    _give_way()
    return application


def _give_way() -> None:
    """When cores are short, they go to those who are saving labels."""
    if sys.platform != "win32":
        os.nice(5)


def background(welcome: Callable[[], str] | None, greeting: Connection, then_work: bool) -> None:
    """With `welcome`, first get the database ready and send back what there is to tell the operator."""
    import django

    from annotation.management.base import exit_on_refusal

    _become_child()
    with exit_on_refusal():
        django.setup(set_prefix=False)
        if welcome:
            from annotation.operations.upgrading import prepare_database

            prepare_database()
            greeting.send(welcome())
    if then_work:
        work()


def work() -> NoReturn:
    from annotation.config.celery import app
    from annotation.operations.jobs import WORKER_THREADS

    _give_way()
    # Jobs survive a kill, so nothing is gained by waiting for a run that may take hours.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: os._exit(0))
    quiet = {"without_gossip": True, "without_heartbeat": True, "without_mingle": True}
    app.WorkController(pool_cls="threads", concurrency=WORKER_THREADS, **quiet).start()
    os._exit(1)


def _become_child() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.config.settings"
    # By default, a large file's rows would be searched for garbage again and again.
    gc.set_threshold(100_000)
    if sys.platform != "win32":
        # Ctrl+C is the parent's to act on. Granian, told by both, hangs until it is killed.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Waits on a pipe that the system closes however the parent ends, `kill -9` included."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
