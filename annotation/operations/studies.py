"""Studies and their members."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import BadInput, Forbidden, Refused
from annotation.gate import access
from annotation.models import Member, Role, Study, User
from annotation.models.bulk import delete_whole_study
from annotation.operations import staging


def require_study_creator(actor: User) -> None:
    if not (actor.is_active and (actor.is_owner or actor.may_create_studies)):
        raise Forbidden(_("Ask the site owner to let you create studies."))


@transaction.atomic
def create_study(actor: User, name: str) -> Study:
    require_study_creator(actor)
    study = Study.objects.create(name=name)
    ledger.append(study.id, "study.created", None)
    enrol(study.id, actor, [Role.ADMIN], by=None)
    return study


@transaction.atomic
def rename_study(actor: User, study_id: int, name: str) -> None:
    access.member(actor, study_id, Role.ADMIN, hold=True)
    Study.objects.filter(id=study_id).update(name=name)


@transaction.atomic
def add_member(actor: User, study_id: int, username: str, role: str) -> Member:
    admin = access.member(actor, study_id, Role.ADMIN, hold=True)
    user = User.objects.filter(username=User.normalize_username(username), is_active=True).first()
    if user is None:
        raise BadInput(_("There is no account called “%(name)s”. Invite them by link.") % {"name": username})
    return enrol(study_id, user, [role], by=admin)


@transaction.atomic
def set_roles(actor: User, study_id: int, member_id: int, roles: Iterable[str]) -> None:
    """With no roles left a person keeps their pseudonym and their own sheets, and sees nothing else."""
    admin = access.member(actor, study_id, Role.ADMIN, hold=True)
    members = {member.id: member for member in Member.objects.filter(study=study_id)}
    if member_id not in members:
        raise BadInput(_("That person is not a member of this study."))
    _save_roles(members[member_id], set(roles), admin)
    if not any(member.is_admin for member in members.values()):
        raise Refused(_("A study needs at least one admin."))


def enrol(study_id: int, user: User, roles: Iterable[str], *, by: Member | None) -> Member:
    """Add roles, for a caller that has checked the right to. Call inside its transaction."""
    ledger.hold(study_id)
    members = Member.objects.filter(study=study_id)
    member = members.filter(user=user).first()
    if member is None:
        member = members.create(study_id=study_id, user=user, pseudonym=_next_pseudonym(study_id))
    _save_roles(member, {*member.roles, *roles}, by)
    return member


def _next_pseudonym(study_id: int) -> str:
    taken = ledger.highest_carried(study_id, "member") + Member.objects.filter(study=study_id).count()
    return f"human-{taken + 1:02}"


def _save_roles(member: Member, roles: set[str], by: Member | None) -> None:
    ordered = [role for role in Role.values if role in roles]
    if ordered != member.roles:
        member.roles = ordered
        member.save(update_fields=["roles"])
        ledger.append(member.study_id, "member.roles", by, member=member.pseudonym, roles=ordered)


def delete_study(actor: User, study_id: int, typed_name: str) -> None:
    """The only way that labels go. Exposures stay, since people cannot unsee."""
    access.member(actor, study_id, Role.ADMIN)
    with staging.turn(study_id), transaction.atomic():
        study = access.member(actor, study_id, Role.ADMIN, hold=True).study
        if typed_name.strip() != study.name:
            raise BadInput(_("Type the study's exact name to delete it."))
        delete_whole_study(study_id)
