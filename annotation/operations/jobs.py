"""A job is a row first and a message second, so a lost message or a killed worker only delays it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.models import Job

logger = logging.getLogger(__name__)

# Each takes the Job, and must be safe to run twice.
HANDLERS = {
    "report": "annotation.operations.reports.compute_report",
    "run": "annotation.operations.labelling.carry_out_run",
}
HEARTBEAT = timedelta(seconds=2)
SILENCE = timedelta(seconds=10)  # After this, a running job's worker is taken for dead.
ATTEMPTS = 5  # Then a job that keeps killing its worker is failed. A run resumes, so it has no such limit.
WORKER_THREADS = 6
RUNS_AT_ONCE = 4  # Fewer than the threads, so that long runs never hold up a report.
_run_slots = threading.BoundedSemaphore(RUNS_AT_ONCE)


def enqueue(kind: str, study_id: int, subject_id: int) -> Job:
    job = Job.objects.create(kind=kind, study_id=study_id, subject_id=subject_id)
    transaction.on_commit(lambda: send(job.id))
    return job


def send(job_id: int) -> None:
    from annotation.config.celery import app

    try:
        app.send_task("run_job", [job_id])
    except Exception as error:  # Whatever the broker's trouble, the row is safe and will be sent again.
        logger.error("Job %s waits for the broker: %s", job_id, type(error).__name__)


def resend_stalled() -> None:
    now = timezone.now()
    silent = Job.objects.filter(state=Job.State.RUNNING, touched_at__lt=now - SILENCE)
    if silent.exists():  # Looking first keeps an idle worker off SQLite's write lock.
        cause = _("The worker stopped each time it tried this. The server may be short of memory.")
        silent.filter(attempt__gte=ATTEMPTS).exclude(kind="run").update(state=Job.State.FAILED, error=cause)
        silent.update(state=Job.State.QUEUED)
    for job in Job.objects.filter(state=Job.State.QUEUED, touched_at__lt=now - HEARTBEAT):
        send(job.id)


def run_job(job_id: int) -> None:
    job = Job.objects.filter(id=job_id, state=Job.State.QUEUED).first()
    is_run = job is not None and job.kind == "run"
    if job is None or (is_run and not _run_slots.acquire(blocking=False)):
        return
    try:
        unclaimed = Job.objects.filter(id=job_id, state=Job.State.QUEUED, attempt=job.attempt)
        if unclaimed.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, touched_at=timezone.now()):
            job.attempt += 1
            _carry_out(job)
    finally:
        if is_run:
            _run_slots.release()


def this_attempt(job: Job) -> QuerySet[Job]:
    """Empty once another worker has taken the job over."""
    return Job.objects.filter(id=job.id, attempt=job.attempt)


def _carry_out(job: Job) -> None:
    state, cause = Job.State.FINISHED, ""
    try:
        with _heartbeat(job):
            import_string(HANDLERS[job.kind])(job)
    except Refused as refusal:
        state, cause = Job.State.FAILED, str(refusal)
    except Exception as error:
        if isinstance(error, Error) and (job.kind == "run" or job.attempt < ATTEMPTS):
            raise  # The database may be restarting; the job goes silent and is sent again.
        # An exception's text may quote labels, so only its kind and place are kept, here and in the log.
        logger.exception("Job %s failed", job.id)
        state = Job.State.FAILED
        cause = _("The worker met an error (%(kind)s). Its log says where.") % {"kind": type(error).__name__}
    this_attempt(job).update(state=state, error=cause)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(HEARTBEAT.total_seconds()):
            try:
                # A long write can hold a beat up until the job is queued again. It is still this worker's.
                under_way = this_attempt(job).filter(state__in=Job.UNDER_WAY)
                under_way.update(state=Job.State.RUNNING, touched_at=timezone.now())
            except Error:
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
