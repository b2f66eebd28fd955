"""What fingerprints cover and bundles carry, decoded without any check. Empty fields are left out."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import compress, groupby
from operator import itemgetter
from typing import Any

import orjson
from django.db.models import QuerySet

from annotation.models import MachineRun, Round
from annotation.models.sealed import Answer, MachineLabel, RoundScene

Records = Iterator[dict[str, Any]]
Row = tuple[Any, ...]

_SCENE = {"scene": "scene__key", "text_hash": "scene__text_hash"}
# The columns, by a record's names for them.
_ANSWER = {
    "labels": "labels",
    "highlights": "highlights",
    **_SCENE,
    "repeat": "is_repeat",
    "note": "note",
    "unsure": "unsure",
    "skipped": "skip_reason",
    "active_ms": "active_ms",
}
_OUTPUT = {
    **{name: name for name in ("labels", "evidence", "missing")},
    **_SCENE,
    **{name: name for name in ("raw", "model", "prompt_tokens", "completion_tokens")},
}


def _record(names: tuple[str, ...], json_fields: tuple[str, ...], row: Row) -> dict[str, Any]:
    record = dict(compress(zip(names, row, strict=False), row))
    for name in json_fields:
        if (text := record.pop(name)) != "{}" and (parsed := orjson.loads(text)):
            record[name] = parsed
    return record


_answer = partial(_record, tuple(_ANSWER), ("labels", "highlights"))
_output = partial(_record, tuple(_OUTPUT), ("labels", "evidence", "missing"))


def of_sheet(sheet_id: int) -> Records:
    """What a receipt covers, in the author's order."""
    return map(_answer, _answer_rows([sheet_id]))


def by_sheet(sheet_ids: Collection[int]) -> Iterator[tuple[int, Records]]:
    """In one query. Read each sheet's records before asking for the next."""
    return _grouped(sheet_ids, _answer_rows(sheet_ids), _answer)


def of_run(run_id: int, round_id: int | None = None) -> Records:
    """What a run's fingerprint covers, in the order in which the scenes were uploaded."""
    return map(_output, _output_rows([run_id], round_id))


def fetched_run(run_id: int) -> Records:
    """The same, but the database is read before the first record, so this can be streamed."""
    return map(_output, list(_output_rows([run_id], None)))


def by_run(run_ids: Collection[int], round_id: int) -> Iterator[tuple[int, Records]]:
    return _grouped(run_ids, _output_rows(run_ids, round_id), _output)


def of_round(round_id: int) -> Records:
    rows = RoundScene.objects.filter(round=round_id).order_by("slot")
    for key, text_hash, stratum, p in rows.values_list(*_SCENE.values(), "stratum", "probability"):
        # As text, because JSON libraries differ in how they spell a float.
        yield {"scene": key, "text_hash": text_hash, "stratum": stratum, "probability": repr(p)}


def machine_labels(run_ids: Collection[int], round_id: int | None = None) -> QuerySet[MachineLabel]:
    rows = MachineLabel.objects.filter(run__in=run_ids)
    if round_id is None:
        return rows
    return rows.filter(scene__in=RoundScene.objects.filter(round=round_id).values("scene"))


def shows_whole_run(run: MachineRun, round_: Round) -> bool:
    """If not, the run's own salt stays secret. A run that was imported in part has none."""
    whole = machine_labels([run.id])
    if round_.draw["method"] == "all":
        return bool(run.salt) and not whole.filter(scene__gt=round_.frame_end).exists()
    return bool(run.salt) and machine_labels([run.id], round_.id).count() == whole.count()


def _answer_rows(sheet_ids: Collection[int]) -> Iterator[Row]:
    rows = Answer.objects.filter(sheet__in=sheet_ids, revision__gt=0).order_by("sheet_id", "position")
    return rows.values_list(*_ANSWER.values(), "sheet_id").iterator()


def _output_rows(run_ids: Collection[int], round_id: int | None) -> Iterator[Row]:
    rows = machine_labels(run_ids, round_id).order_by("run_id", "scene_id")
    return rows.values_list(*_OUTPUT.values(), "run_id").iterator()


def _grouped(
    owners: Collection[int], rows: Iterator[Row], record: Callable[[Row], dict[str, Any]]
) -> Iterator[tuple[int, Records]]:
    """Each row ends with its owner's id. Owners without a row come last."""
    empty = set(owners)
    for owner, group in groupby(rows, itemgetter(-1)):
        empty.remove(owner)
        yield owner, map(record, group)
    for owner in sorted(empty):
        yield owner, iter(())
