"""A whole installation as one file, the same from SQLite and from PostgreSQL.

The file is gzipped JSON lines: a header with the format and the migrations applied, then for each table
{"table", "columns"} followed by lists of rows, and last {"end": true}.
"""

import base64
import gzip
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.formats.writers import batches

FORMAT = 1
ROWS_PER_LINE = 500
LEFT_OUT = {"django_session"}  # Its keys would let whoever reads the backup act as anyone signed in.

Migration = tuple[str, str]


def applied_migrations(loader: MigrationLoader) -> list[Migration]:
    applied = set(loader.applied_migrations)
    known = {*loader.disk_migrations, *(old for new in loader.replacements.values() for old in new.replaces)}
    if any(app == "annotation" for app, _name in applied - known):
        raise Refused(_("This database was made by a newer release of Blindlock. Upgrade Blindlock first."))
    return sorted(applied & set(loader.graph.nodes))


def tables_at(loader: MigrationLoader, migrations: list[Migration]) -> dict[str, type[models.Model]]:
    """The models as they were after those migrations, whatever this release has made of them since."""
    found = loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if model._meta.managed and not model._meta.proxy}


def write_backup(path: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise Refused(_("%(file)s exists already. Choose a new name.") % {"file": path})
    if not path.parent.is_dir():
        raise Refused(_("There is no folder %(folder)s.") % {"folder": path.parent})
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".unfinished-backup-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1) as packed, _snapshot():
                for line in _lines():
                    packed.write(orjson.dumps(line, default=_as_text, option=orjson.OPT_APPEND_NEWLINE))
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view of every table. Django's own transactions would take SQLite's write lock."""
    isolation = "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _lines() -> Iterator[Any]:
    loader = MigrationLoader(connection)
    migrations = applied_migrations(loader)
    if not migrations:
        raise Refused(_("There is no installation here. Check BLINDLOCK_DATA_DIR and DATABASE_URL."))
    yield {"blindlock_backup": FORMAT, "made_at": timezone.now(), "migrations": migrations}
    for table, model in tables_at(loader, migrations).items():
        if table not in LEFT_OUT:
            fields = model._meta.concrete_fields
            yield {"table": table, "columns": [field.column for field in fields]}
            rows = model._base_manager.order_by("pk").values_list(*map(_selected, fields))
            yield from batches(rows.iterator(ROWS_PER_LINE), ROWS_PER_LINE)
    yield {"end": True}


def _selected(field: models.Field) -> Any:
    """JSON travels as the text that the database holds, which is exact and needs no parsing."""
    return Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname


def _as_text(value: Any) -> str:
    """The spelling that the field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
