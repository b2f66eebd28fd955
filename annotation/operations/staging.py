"""Storing many rows without keeping saves waiting.

SQLite has one write lock. So a large change writes its rows in short transactions, to places where nothing
reads them, and then makes them count in one last transaction, with its checks and its ledger entry:

- scenes lie beyond their study's `scenes_end`;
- a round's scenes belong to a round that is still a draft;
- a run or a sheet belongs to a stand-in study;
- a study from a bundle `is_staged`, and has no members.

Whatever a failure or a kill leaves in those places is discarded. On PostgreSQL, where saves wait for none
of this, the same steps are one transaction.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, connection, transaction
from django.db.models import Max

from annotation import ledger
from annotation.config.sqlite.base import lock_beside
from annotation.models import Codebook, MachineRun, Round, Scene, Sheet, Study
from annotation.models.bulk import delete_whole_study
from annotation.models.sealed import Answer, MachineLabel, RoundScene
from annotation.models.spells import delete_in_spells


@contextmanager
def turn(study_id: int | None = None) -> Iterator[None]:
    """Inside, nobody else stages rows for the study or removes its scenes. Enter before any transaction."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            if study_id:
                ledger.hold(study_id)
            yield
            discard()
        return
    with lock_beside(connection, "staging"):
        discard()
        try:
            yield
        finally:
            with suppress(DatabaseError):  # On a full disk, say. The next turn does it.
                discard()


def tidy() -> None:
    """Discard what a kill has left, unless it is someone's turn, and they do it, or the disk is full."""
    if connection.vendor == "sqlite":
        with suppress(DatabaseError), lock_beside(connection, "staging", wait=False):
            discard()


def discard() -> None:
    """For a caller whose turn it is, or who has the database to itself. The marks go last."""
    for study_id in list(Study.objects.filter(is_staged=True).values_list("id", flat=True)):
        delete_in_spells(Answer.objects.filter(sheet__study=study_id))
        delete_in_spells(MachineLabel.objects.filter(run__study=study_id))
        delete_in_spells(RoundScene.objects.filter(round__study=study_id))
        delete_in_spells(Scene.objects.filter(study=study_id))
        with transaction.atomic():
            delete_whole_study(study_id)
    for study_id, end in list(Study.objects.exclude(scenes_end=Study.NO_END).values_list("id", "scenes_end")):
        delete_in_spells(Scene._base_manager.filter(study=study_id, id__gt=end))
        show_new_scenes(study_id)
    drafts = list(Round.objects.filter(state=Round.State.DRAFT).values_list("id", flat=True))
    delete_in_spells(RoundScene.objects.filter(round__in=drafts))


def hide_new_scenes(study_id: int) -> None:
    last = Scene.objects.filter(study=study_id).aggregate(last=Max("id"))["last"]
    with transaction.atomic():
        Study.objects.filter(id=study_id).update(scenes_end=last or 0)


def show_new_scenes(study_id: int) -> None:
    Study.objects.filter(id=study_id).update(scenes_end=Study.NO_END)


@transaction.atomic
def store_runs(study_id: int, runs: Collection[MachineRun]) -> None:
    """Give new runs their ids, so that labels can be stored under them before they join the study."""
    if runs:
        codebook = _stand_in(study_id)
        for number, run in enumerate(runs):
            run.study_id, run.codebook, run.number, run.name = -study_id, codebook, number, str(number)
        MachineRun.objects.bulk_create(runs)


@transaction.atomic
def store_sheets(study_id: int, sheets: Collection[Sheet]) -> None:
    """The same, for sheets and their answers."""
    if sheets:
        codebook = _stand_in(study_id)
        round_ = Round.objects.create(id=-study_id, study_id=-study_id, number=0, codebook=codebook)
        for number, sheet in enumerate(sheets):
            sheet.study_id, sheet.round, sheet.rater = -study_id, round_, str(number)
        Sheet.objects.bulk_create(sheets)


def _stand_in(study_id: int) -> Codebook:
    """No address can name a negative id, and it leaves no gap in the ids that people see."""
    Study.objects.get_or_create(id=-study_id, is_staged=True)
    return Codebook.objects.get_or_create(id=-study_id, study_id=-study_id, version=0, document={})[0]
