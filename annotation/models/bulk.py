"""Plain SQL for the paths where building model objects would cost more than the work."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import connection, models, transaction

STALE_STATISTICS = 10_001  # Above the size of a batch, so that work done in batches does not repeat this.


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    target = f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            keys = ", ".join(column for column in columns if column.endswith("_id"))
            if keys and cursor.rowcount >= STALE_STATISTICS:
                # Until autovacuum comes round, the planner would take the new rows for a handful.
                analyse = f"ANALYZE (SKIP_LOCKED) {model._meta.db_table} ({keys})"
                transaction.on_commit(lambda: run_sql(analyse, []), robust=True)
        else:
            statement = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(statement, rows)  # type: ignore[arg-type]


def delete_whole_study(study_id: int) -> None:
    """Call inside a transaction. The triggers let go of a study's rows once its own row is gone."""
    run_sql("DELETE FROM annotation_study WHERE id = %s", [study_id])
    _delete_children(apps.get_model("annotation", "Study"), "%s", study_id)


def _delete_children(model: type, parent_ids: str, study_id: int) -> None:
    """Follow the cascading keys in SQL; Django's own cascade would load every scene."""
    for child in apps.get_app_config("annotation").get_models():
        for key in child._meta.concrete_fields:
            if key.related_model is model and getattr(key.remote_field, "on_delete", None) is models.CASCADE:
                rows = f"FROM {child._meta.db_table} WHERE {key.column} IN ({parent_ids})"
                _delete_children(child, f"SELECT id {rows}", study_id)
                run_sql(f"DELETE {rows}", [study_id])


@contextmanager
def roomy_cursor() -> Iterator[Any]:
    """For grouping many rows, which by default PostgreSQL does on disk beyond 8 MB."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET LOCAL work_mem = '128MB'")
                yield cursor
        else:
            yield cursor


def run_sql(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []
