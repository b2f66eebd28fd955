"""SQLite's own way to wait for the write lock is to sleep and try again, up to 100 ms at a time, so that
under load some saves starve. Here transactions queue on real locks, and the next starts at once.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import IO, Any

from django.core.files import locks
from django.db import OperationalError
from django.db.backends.sqlite3 import base, schema


@cache
def _locks(path: str) -> tuple[threading.Lock, IO[bytes]]:
    """Threads that race here may get a pair each, and then queue on the file as processes do."""
    return threading.Lock(), open(path, "ab", buffering=0)


@contextmanager
def lock_beside(connection: Any, purpose: str, *, wait: bool = True) -> Iterator[None]:
    """A lock for all who use this database file. The system frees it however its holder ends."""
    if connection.is_in_memory_db():
        yield
        return
    among_threads, file = _locks(f"{connection.settings_dict['NAME']}.{purpose}-lock")
    if not among_threads.acquire(timeout=connection.settings_dict["OPTIONS"]["timeout"] if wait else 0):
        raise OperationalError("database is locked")
    try:
        if not locks.lock(file, locks.LOCK_EX if wait else locks.LOCK_EX | locks.LOCK_NB):
            raise OperationalError("database is locked")
        yield
    finally:
        locks.unlock(file)
        among_threads.release()


class SchemaEditor(schema.DatabaseSchemaEditor):
    def _remake_table(self, model: Any, *args: Any, **options: Any) -> None:
        """Rebuilding a table would forget its highest id, and give a deleted study's to the next."""
        table = model._meta.db_table
        with self.connection.cursor() as cursor:
            highest = cursor.execute(
                "SELECT name, seq FROM sqlite_sequence WHERE name = %s", [table]
            ).fetchall()
            super()._remake_table(model, *args, **options)  # type: ignore[misc]
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.executemany("INSERT INTO sqlite_sequence VALUES (%s, %s)", highest)


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = SchemaEditor

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._held = ExitStack()

    def _start_transaction_under_autocommit(self) -> None:
        self._held.close()
        with ExitStack() as held:
            held.enter_context(lock_beside(self, "write"))
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
            self._held = held.pop_all()

    def _commit(self) -> Any:
        super()._commit()  # type: ignore[misc]
        self._held.close()  # A commit that fails is followed by a rollback.

    def _rollback(self) -> Any:
        with self._held:
            super()._rollback()  # type: ignore[misc]

    def _close(self) -> Any:
        with self._held:
            super()._close()  # type: ignore[misc]
