"""Writing staged rows so that, outside a transaction, saves get SQLite's lock every few milliseconds."""

import errno
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.db import connection, models, transaction

from annotation.formats.writers import batches
from annotation.models.bulk import insert_rows, run_sql

SPELL, PAUSE = 0.003, 0.0003  # Seconds: how long the write lock is held, and then left to others.
INSERTED_AT_ONCE, DELETED_AT_ONCE = 100, 500
# Committed rows take room to delete too. On a disk that they had filled, no save would work again.
RESERVED_BYTES = 32 * 2**20


def insert_in_spells(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    if connection.in_atomic_block:
        insert_rows(model, columns, rows)
        return
    waiting = batches(rows, INSERTED_AT_ONCE)
    some = next(waiting, None)
    with _without_waiting_for_disk():
        while some:
            with transaction.atomic():
                end = time.monotonic() + SPELL
                while some and time.monotonic() < end:
                    insert_rows(model, columns, some)
                    some = next(waiting, None)
            if some:
                _require_room()
                time.sleep(PAUSE)


def delete_in_spells(rows: models.QuerySet[Any]) -> None:
    """Nothing may refer to them."""
    while rows.exists():
        ids, parameters = rows.values("id")[:DELETED_AT_ONCE].query.sql_with_params()
        with transaction.atomic():
            run_sql(f"DELETE FROM {rows.model._meta.db_table} WHERE id IN ({ids})", parameters)
        time.sleep(PAUSE)


def _require_room() -> None:
    if shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free < RESERVED_BYTES:
        raise OSError(errno.ENOSPC, "The disk has too little room for this.")


@contextmanager
def _without_waiting_for_disk() -> Iterator[None]:
    """The commit that makes staged rows count flushes SQLite's whole log, and so them too."""
    run_sql("PRAGMA synchronous=NORMAL", [])
    try:
        yield
    finally:
        run_sql("PRAGMA synchronous=FULL", [])
