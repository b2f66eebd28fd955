"""On a test site's PYTHONPATH, this stops a real process in the middle of a transaction.

Once the ledger entry for an event is written, and before it is committed: if the file `pause-EVENT` exists
it becomes `paused`, and the thread waits until that is removed; if `fail-EVENT` exists, its text is raised.
`pause-MODEL` stops an import in the same way between two of the transactions that stage that model's rows.
While the file `little-room` exists, the disk seems to have a megabyte free.
"""

import os
import shutil
import sys
import time
from pathlib import Path

from django.db.models import QuerySet

FOLDER = Path(os.environ["TRIPWIRE_FOLDER"])


def bulk_create(rows, *arguments, **options):
    created = real_bulk_create(rows, *arguments, **options)
    for entry in created if rows.model.__name__ == "LedgerEntry" else ():
        if (failure := FOLDER / f"fail-{entry.event}").exists():
            raise ValueError(failure.read_text())
        pause_at(entry.event)
    return created


def pause_at(name):
    if (pause := FOLDER / f"pause-{name}").exists():
        pause.rename(FOLDER / "paused")
        while (FOLDER / "paused").exists():
            real_sleep(0.02)


def sleep(seconds):
    caller = sys._getframe(1)
    if caller.f_code.co_name == "insert_in_spells":
        pause_at(caller.f_locals["model"].__name__)
    real_sleep(seconds)


def disk_usage(path):
    usage = real_disk_usage(path)
    return usage._replace(free=2**20) if (FOLDER / "little-room").exists() else usage


real_disk_usage, shutil.disk_usage = shutil.disk_usage, disk_usage
real_bulk_create, QuerySet.bulk_create = QuerySet.bulk_create, bulk_create
real_sleep, time.sleep = time.sleep, sleep
