"""Bringing the database up to this release, safely however many processes start at once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotation.config.sqlite.base import lock_beside
from annotation.models import triggers
from annotation.models.bulk import run_sql
from annotation.operations import backups, staging

logger = logging.getLogger(__name__)
SCHEMA_LOCK = int.from_bytes(b"blindloc")  # Any number that other programs on the database do not use.


def prepare_database() -> None:
    _upgrade()
    staging.tidy()


def _upgrade() -> None:
    with schema_lock():
        loader = MigrationLoader(connection)
        applied = backups.applied_migrations(loader)
        if set(applied) == set(loader.graph.nodes):
            triggers.install()
            return
        if applied and connection.vendor == "sqlite":
            path = settings.DATA_DIR / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.blindlock"
            path.parent.mkdir(exist_ok=True)
            backups.write_backup(path)
            logger.warning("The database is being upgraded. It was backed up to %s", path)
        with schema_transaction():
            migrate()


def migrate() -> None:
    """Call inside `schema_transaction`."""
    is_postgresql = connection.vendor == "postgresql"
    if is_postgresql:  # It alters no table that has deferred checks waiting.
        run_sql("SET CONSTRAINTS ALL IMMEDIATE", [])
    call_command("migrate", verbosity=0, skip_checks=True)
    if is_postgresql:
        run_sql("SET CONSTRAINTS ALL DEFERRED", [])


@contextmanager
def schema_transaction() -> Iterator[None]:
    """Migrations as one transaction, so that a kill leaves the old tables with their triggers on."""
    with connection.constraint_checks_disabled(), transaction.atomic():  # SQLite needs them in this order.
        yield


@contextmanager
def schema_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with lock_beside(connection, "schema"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [SCHEMA_LOCK])
