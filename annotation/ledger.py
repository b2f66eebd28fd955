"""Reading and appending to a study's hash chain."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from annotation.errors import NotFound
from annotation.formats.bundle.history import Entry, History, entry_body
from annotation.models import LedgerEntry, Member, Study


def hold(study_id: int) -> Study:
    """Take the study's row lock until commit. Every change but a save takes it first, so they queue."""
    study = Study.objects.select_for_update(no_key=True).filter(id=study_id).first()
    if study is None:
        raise NotFound
    return study


def append(study_id: int, event: str, actor: Member | None, /, **data: Any) -> LedgerEntry:
    """Call inside the change's transaction. `data` holds no names of people and nothing made from labels."""
    return append_all(study_id, event, actor, [data])[0]


def append_all(
    study_id: int, event: str, actor: Member | None, each: Iterable[dict[str, Any]]
) -> list[LedgerEntry]:
    study, entries = hold(study_id), []
    last = LedgerEntry.objects.filter(study=study).values_list("number", "hash").last()
    now = timezone.now().isoformat(timespec="microseconds")
    for data in each:
        body = entry_body(str(study.uid), last, now, event, actor.pseudonym if actor else None, data)
        last = (last[0] + 1 if last else 1, hashlib.sha256(body).hexdigest())
        entries.append(
            LedgerEntry(study=study, number=last[0], event=event, body=body.decode(), hash=last[1])
        )
    return LedgerEntry.objects.bulk_create(entries)


def history(study_id: int) -> History:
    bodies = LedgerEntry.objects.filter(study=study_id).values_list("body", flat=True)
    return History(Entry.read(body.encode()) for body in bodies)


def highest_carried(study_id: int, kind: str) -> int:
    """The highest number of a `member`, `round`, `run` or `codebook` in an imported ledger.

    A bundle brings one round but the whole ledger, so new ones are numbered from above this.
    """
    entry = imported(study_id)
    return entry.data["highest"][kind] if entry else 0


def imported(study_id: int) -> Entry | None:
    """The entry that marks a study as having come here in a bundle. All before it were written elsewhere."""
    row = LedgerEntry.objects.filter(study=study_id, event="study.imported").last()
    return Entry.read(row.body.encode()) if row else None
