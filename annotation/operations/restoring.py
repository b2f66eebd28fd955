"""Filling an empty installation from a backup: all of it, verified, or nothing."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.translation import gettext as _

from annotation.errors import BadInput, Refused
from annotation.formats import limits
from annotation.models import Study, User
from annotation.models.bulk import insert_rows, run_sql
from annotation.operations import backups, staging, upgrading
from annotation.operations.auditing import Audit, audit_installation

_STORED_AS_WRITTEN = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)
_UNREADABLE = (EOFError, gzip.BadGzipFile, zlib.error, LookupError, TypeError, ValueError, ValidationError)


def restore_backup(path: Path, *, keep_unverified: bool = False) -> Audit:
    """The tables are made as they were at the backup, filled, and then migrated to this release."""
    with gzip.open(path) as file, upgrading.schema_lock(), upgrading.schema_transaction():
        _drop_unused_tables()
        try:
            _load(map(orjson.loads, file))
        except _UNREADABLE:
            sentence = _("%(file)s is damaged, or is not a Blindlock backup. Nothing was restored.")
            raise BadInput(sentence % {"file": path}) from None
        except (DataError, IntegrityError) as error:
            sentence = _("The database refused the backup's rows (%(kind)s). Nothing was restored.")
            raise BadInput(sentence % {"kind": type(error.__cause__ or error).__name__}) from None
        upgrading.migrate()  # Which also puts the triggers on.
        staging.discard()  # The backup may have been made during an import.
        audit = audit_installation()
        if audit.problems and not keep_unverified:
            reason = _("The backup failed these checks, so nothing was restored. --keep-unverified keeps it.")
            raise Refused(reason, audit.problems[: limits.PROBLEMS])
    return audit


def _drop_unused_tables() -> None:
    """An installation that was started but never used has this release's tables, not the backup's."""
    present = set(connection.introspection.table_names())
    for table in present & {User._meta.db_table, Study._meta.db_table}:
        if run_sql(f"SELECT 1 FROM {table} LIMIT 1", []):
            raise Refused(
                _(
                    "This installation has accounts or studies, and a restore never overwrites them. "
                    "Point BLINDLOCK_DATA_DIR at a new folder, or DATABASE_URL at an empty database."
                )
            )
    loader = MigrationLoader(connection)
    applied = backups.applied_migrations(loader)
    if applied and User._meta.db_table not in present:
        raise Refused(_("This database belongs to another program. Point DATABASE_URL at an empty one."))
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    for table in backups.tables_at(loader, applied) if applied else ():
        run_sql(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}", [])
    for app in {app for app, _name in applied}:
        run_sql("DELETE FROM django_migrations WHERE app = %s", [app])


def _load(lines: Iterator[Any]) -> None:
    tables = _create_tables(next(lines, {}))
    connection.check_constraints()  # This defers all keys again, so tables can come in any order.
    heading: dict[str, Any] = {}
    for line in lines:
        if isinstance(line, list):
            _insert(tables[heading["table"]], heading["columns"], line)
        else:
            heading = line
    if heading != {"end": True}:
        raise EOFError
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _create_tables(header: dict[str, Any]) -> dict[str, type[models.Model]]:
    executor = MigrationExecutor(connection)
    migrations = [(app, name) for app, name in header["migrations"]]
    unknown = [".".join(one) for one in migrations if one not in executor.loader.graph.nodes]
    if header["blindlock_backup"] != backups.FORMAT or unknown:
        reason = _("This backup needs a newer release of Blindlock, or single sign-on set up as it was then.")
        raise Refused(reason, unknown[:5])
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    executor.migrate(
        migrations, [step for step in everything if (step[0].app_label, step[0].name) in migrations]
    )
    return backups.tables_at(executor.loader, migrations)


def _insert(model: type[models.Model], columns: list[str], rows: list[list[Any]]) -> None:
    by_column = {field.column: field for field in model._meta.concrete_fields}
    for index, field in enumerate(by_column[column] for column in columns):
        stored = field.target_field if isinstance(field, models.ForeignKey) else field
        if not isinstance(stored, _STORED_AS_WRITTEN):
            for row in rows:
                row[index] = stored.get_db_prep_save(stored.to_python(row[index]), connection)
    insert_rows(model, columns, rows)
