"""Starting and locking a sheet."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import Locked, Refused
from annotation.formats.fingerprints import salted_fingerprint
from annotation.gate import access, desk, exposure, records
from annotation.models import Member, SceneSet, Sheet, User
from annotation.models.bulk import run_sql
from annotation.operations import dealing, practice


def refuse_if_locked(own: desk.Seat) -> None:
    if own.locked:
        raise Locked(_("This sheet is locked, so nothing in it can be changed."))


@transaction.atomic
def start_sheet(actor: User, round_id: int, *, independent: bool, stated: str | None = None) -> desk.Seat:
    """Starting declares that the author will work alone and without AI help. It is safe to repeat."""
    author, round_ = access.round_(actor, round_id, hold=True)
    own = desk.seat(actor, round_id, for_update=True, stated=stated)
    refuse_if_locked(own)
    sheet = Sheet.objects.get(id=own.sheet_id)
    if own.started:
        if sheet.independent != independent:
            raise Refused(_("You have already made a different declaration for this round."))
        return own
    if practice.is_due(round_, sheet.id):
        raise Refused(_("Pass the practice scenes before you start."))
    sheet.independent, sheet.started_at, own.started = independent, timezone.now(), True
    sheet.save(update_fields=["independent", "started_at"])
    dealing.deal_ahead(own, 0)
    ledger.append(
        round_.study_id,
        "sheet.started",
        author,
        round=round_.number,
        rater=sheet.rater,
        independent=independent,
    )
    return own


@transaction.atomic
def lock_sheet(actor: User, round_id: int, *, stated: str | None = None) -> Sheet:
    """Repeating it gives the same receipt."""
    author, _round = access.round_(actor, round_id, hold=True)
    own = desk.seat(actor, round_id, for_update=True, stated=stated)
    desk.require_started(own)
    sheet = Sheet.objects.get(id=own.sheet_id)
    if not own.locked:
        seal(sheet, Sheet.Ending.AUTHOR, author)
    return sheet


def fingerprint_of(sheet: Sheet) -> str:
    return salted_fingerprint(records.of_sheet(sheet.id), sheet.salt)


def seal(sheet: Sheet, ending: Sheet.Ending, by: Member, fingerprint: str = "") -> None:
    """Lock a sheet whose row, and whose study's, the caller holds. Its receipt is its ledger entry's hash.

    Nobody can save to a staged sheet, so its `fingerprint` may be taken beforehand.
    """
    run_sql("DELETE FROM annotation_answer WHERE sheet_id = %s AND revision = 0", [sheet.id])
    if sheet.member:
        exposed = exposure.exposed_among(sheet.member.user_id, SceneSet.hashes(sheet.round.scene_set_id))
        sheet.exposed_id = SceneSet.store(exposed) if exposed else None
    entry = ledger.append(
        sheet.study_id,
        "sheet.locked",
        by,
        round=sheet.round.number,
        rater=sheet.rater,
        author=sheet.member.pseudonym if sheet.member else None,
        locked_by=ending.value,
        independent=sheet.independent,
        done=sheet.done,
        total=sheet.total,
        exposed=sheet.exposed_id,
        fingerprint=fingerprint or fingerprint_of(sheet),
    )
    sheet.locked_at, sheet.locked_by, sheet.receipt = timezone.now(), ending, entry.hash
    sheet.save(update_fields=["exposed", "locked_at", "locked_by", "receipt"])
