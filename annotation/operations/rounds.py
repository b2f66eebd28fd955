"""A round from draft to opening, and who labels in it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import BadInput, Refused
from annotation.formats.fingerprints import salted_fingerprint
from annotation.formats.words import quote
from annotation.gate import access, exposure, records, results
from annotation.gate import scenes as scene_gate
from annotation.models import Exposure, Member, MetadataField, Role, Round, SceneSet, Sheet, User
from annotation.operations import codebooks, dealing, drawing, naming, practice, staging, studies


@transaction.atomic
def create_round(
    actor: User, study_id: int, name: str, codebook_id: int, annotators: Sequence[str] = (), **plan: Any
) -> Round:
    """`annotators` are usernames, and `plan` holds any of Round.PLAN_FIELDS, checked by the caller's form."""
    admin = access.member(actor, study_id, Role.ADMIN, hold=True)
    rounds = Round.objects.filter(study=study_id)
    codebook = codebooks.in_study(study_id, codebook_id)
    round_ = rounds.create(
        study_id=study_id,
        number=naming.next_number(rounds, study_id, "round"),
        name=name,
        codebook=codebook,
        **plan,
    )
    for member in _members(study_id, annotators):
        give_sheet(round_, member, by=admin)
    return round_


@transaction.atomic
def edit_draft(actor: User, round_id: int, **changes: Any) -> Round:
    """Change `name`, `codebook_id`, plan fields, or the whole list of `annotators`."""
    admin, round_ = draft(actor, round_id)
    if "annotators" in changes:
        members = _members(round_.study_id, changes.pop("annotators"))
        round_.sheets.exclude(member__in=members).delete()
        for member in members:
            give_sheet(round_, member, by=admin)
    if "codebook_id" in changes:
        round_.codebook = codebooks.in_study(round_.study_id, changes.pop("codebook_id"))
    for field, value in changes.items():
        setattr(round_, field, value)
    round_.save()
    return round_


def delete_draft(actor: User, round_id: int) -> None:
    with _turn(actor, round_id), transaction.atomic():
        draft(actor, round_id)[1].delete()


def _turn(actor: User, round_id: int) -> AbstractContextManager[None]:
    return staging.turn(access.round_(actor, round_id, Role.ADMIN)[1].study_id)


def draft(actor: User, round_id: int) -> tuple[Member, Round]:
    admin, round_ = access.round_(actor, round_id, Role.ADMIN, hold=True)
    require_draft(round_)
    return admin, round_


def require_draft(round_: Round) -> None:
    if round_.state != Round.State.DRAFT:
        raise Refused(_("This round has been opened, so its plan is fixed."))


def opening_blockers(round_: Round) -> list[str]:
    """One list for the page and for the refusal."""
    return [*drawing.blockers(round_), *dealing.blockers(round_), *practice.blockers(round_)]


def open_round(actor: User, round_id: int) -> Round:
    with _turn(actor, round_id):
        drawn = _with_context(draft(actor, round_id)[1])
        document, fingerprint = drawn.codebook.document, _draw(drawn)
        with transaction.atomic():
            admin, round_ = draft(actor, round_id)
            if _with_context(round_).plan != drawn.plan or round_.codebook.document != document:
                reason = _("The draft was changed while it was being opened. Look it over and try again.")
                raise Refused(reason)
            _require_ready(round_)
            round_.size, round_.frame_end = drawn.size, drawn.frame_end
            round_.scene_set_id = drawn.scene_set_id
            _open(round_, admin, fingerprint)
    return round_


def _with_context(round_: Round) -> Round:
    context = MetadataField.objects.filter(study=round_.study_id, is_context=True)
    round_.context_fields = list(context.values_list("name", flat=True))
    return round_


@transaction.atomic
def follow_up(actor: User, round_id: int, annotators: Sequence[str] = (), name: str = "") -> Round:
    """Open the same scenes, codebook and plan for new people. The report joins both rounds' sheets."""
    admin, earlier = access.round_(actor, round_id, Role.ADMIN, hold=True)
    results.require_revealed(earlier)
    if later := earlier.follow_ups.first():
        sentence = _("This round already has a follow-up, %(name)s. Add the annotator there.")
        raise Refused(sentence % {"name": quote(later.name)})
    name = name or _("%(name)s, follow-up") % {"name": earlier.name[:150]}
    round_ = create_round(actor, earlier.study_id, name, earlier.codebook_id, follows=earlier, **earlier.plan)
    for member in _members(earlier.study_id, annotators):
        give_sheet(round_, member, by=admin)
    _open(round_, admin, _draw(round_))
    return round_


def _require_ready(round_: Round) -> None:
    if blockers := opening_blockers(round_):
        raise Refused(_("This round cannot be opened yet."), blockers)


def _draw(round_: Round) -> str:
    """Store a draft's scenes, and return their fingerprint."""
    _require_ready(round_)
    drawing.draw_scenes(round_)
    return salted_fingerprint(records.of_round(round_.id), round_.salt)


def _open(round_: Round, admin: Member, fingerprint: str) -> None:
    codebooks.freeze(round_.codebook, admin)
    round_.state, round_.opened_at = Round.State.OPEN, timezone.now()
    round_.save()
    dealing.share_out(round_)
    ledger.append(
        round_.study_id,
        "round.opened",
        admin,
        round=round_.number,
        follows=round_.follows.number if round_.follows else None,
        codebook=round_.codebook.version,
        plan=round_.plan,
        size=round_.size,
        scenes=round_.scene_set_id,
        fingerprint=fingerprint,
        annotators=[sheet.rater for sheet in round_.sheets.all()],
    )


@transaction.atomic
def add_annotators(actor: User, round_id: int, usernames: Sequence[str]) -> None:
    admin, round_ = access.round_(actor, round_id, Role.ADMIN, hold=True)
    for member in _members(round_.study_id, usernames):
        give_sheet(round_, member, by=admin)


def give_sheet(round_: Round, member: Member, *, by: Member | None) -> Sheet:
    """For a caller that holds the study's lock and has checked the right to."""
    if round_.state == Round.State.CLOSED:
        raise Refused(_("This round is closed. Add another annotator in a follow-up round."))
    if sheet := Sheet.objects.filter(round__in=round_.family(), member=member).first():
        if sheet.round_id == round_.id:
            return sheet
        sentence = _("%(name)s already has a sheet in the round that this one follows.")
        raise Refused(sentence % {"name": quote(member.user.username)})
    studies.enrol(round_.study_id, member.user, [Role.ANNOTATOR], by=by)
    taken = naming.rater_names(round__in=round_.family()) | naming.run_names(round_.study_id)
    rater = naming.unused(member.pseudonym, taken)
    sheet = Sheet.objects.create(study_id=round_.study_id, round=round_, member=member, rater=rater)
    if round_.state == Round.State.OPEN:
        dealing.share_out(round_)
        ledger.append(round_.study_id, "annotator.joined", by, round=round_.number, rater=rater)
    return sheet


@transaction.atomic
def withdraw_annotator(actor: User, round_id: int, username: str) -> None:
    admin, round_ = access.round_(actor, round_id, Role.ADMIN, hold=True)
    sheet = round_.sheets.filter(member__user__username=username).first()
    if sheet is None:
        raise BadInput(_("%(name)s is not an annotator in this round.") % {"name": quote(username)})
    if sheet.started_at or sheet.locked_at:
        raise Refused(_("Only someone who has not started can be withdrawn."))
    sheet.delete()
    if round_.state == Round.State.OPEN:
        dealing.share_out(round_)
        ledger.append(round_.study_id, "annotator.withdrawn", admin, round=round_.number, rater=sheet.rater)


def exposed_counts(round_: Round, members: Sequence[Member]) -> dict[int, int]:
    """By member id: to how many of the round's scenes (a draft's: the study's) each has been exposed."""
    seen = set(Exposure.objects.filter(user__memberships__in=members).values_list("user", flat=True))
    if not seen:
        return {}
    hashes = SceneSet.hashes(round_.scene_set_id) or scene_gate.text_hashes(round_.study_id)
    counts = {m.id: len(exposure.exposed_among(m.user_id, hashes)) for m in members if m.user_id in seen}
    return {member_id: count for member_id, count in counts.items() if count}


def _members(study_id: int, usernames: Sequence[str]) -> list[Member]:
    members = Member.objects.filter(study=study_id, user__is_active=True).select_related("user")
    found = {member.user.username: member for member in members}
    if unknown := [name for name in usernames if name not in found]:
        raise BadInput(_("Annotators must be members of the study first."), map(quote, unknown[:50]))
    return [found[name] for name in usernames]
