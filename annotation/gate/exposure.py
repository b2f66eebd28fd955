"""Rule 3 (results are closed to people still labelling) and rule 6 (blind is derived from exposures).

Both match scenes by text hash, across all studies.
"""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import Sealed, WouldExpose
from annotation.models import Exposure, Member, Round, SceneSet, Sheet


def sets_being_labelled(user_id: int) -> list[str | None]:
    unlocked = Sheet.objects.filter(member__user=user_id, locked_at=None, round__state=Round.State.OPEN)
    return list(unlocked.values_list("round__scene_set", flat=True))


def closed_to(user_id: int, scene_sets: Iterable[str | None]) -> set[str | None]:
    """Those of the sets that share a scene with a round in which the person is still labelling."""
    labelling = sets_being_labelled(user_id)
    return {one for one in scene_sets if any(SceneSet.overlap(one, other) for other in labelling)}


def is_labelling(user_id: int, scene_set: str | None) -> bool:
    return bool(closed_to(user_id, [scene_set]))


def refuse_while_labelling(user_id: int, *scene_sets: str | None) -> None:
    if closed_to(user_id, scene_sets):
        raise Sealed(_("You are an annotator in an open round on these scenes. Lock your sheet first."))


def admit(who: Member, what: str, subject: object, scene_set: str, *, warned: bool) -> None:
    """Let someone see labels that are not their own. The record is committed before anything is shown."""
    admit_all(who, what, {str(subject): scene_set}, warned=warned)


def admit_all(who: Member, what: str, subjects: Mapping[str, str], *, warned: bool) -> None:
    """The same for several subjects, each with its scene set: all of them or none."""
    scene_sets = set(subjects.values())
    refuse_while_labelling(who.user_id, *scene_sets)
    seen = Exposure.objects.filter(user=who.user_id, scene_set__in=scene_sets)
    if not warned and scene_sets - set(seen.values_list("scene_set", flat=True)):
        raise WouldExpose(
            _("After you see this, no label that you give to these scenes can count as blind, in any study.")
        )
    _record_all(who, what, subjects)


def record(who: Member, what: str, subject: object, scene_set: str) -> None:
    """Note an exposure that cannot be refused, such as to a file that the person already holds."""
    _record_all(who, what, {str(subject): scene_set})


def _record_all(who: Member, what: str, subjects: Mapping[str, str]) -> None:
    facts = {"user_id": who.user_id, "study_uid": who.study.uid, "study_row": who.study_id, "what": what}

    def unrecorded() -> list[tuple[str, str]]:
        rows = Exposure.objects.filter(**facts, scene_set__in=set(subjects.values()))
        # After a restore, a study may have the id of a deleted copy of itself.
        recorded = set(rows.filter(created_at__gte=who.study.created_at).values_list("subject", "scene_set"))
        return [pair for pair in subjects.items() if pair not in recorded]

    if not unrecorded():
        return
    with transaction.atomic():
        ledger.hold(who.study_id)
        new = unrecorded()
        Exposure.objects.bulk_create(
            Exposure(**facts, subject=one, scene_set_id=scenes) for one, scenes in new
        )
        entries = ({"what": what, "subject": one, "scenes": scenes} for one, scenes in new)
        ledger.append_all(who.study_id, "exposure", who, entries)


def exposed_among(user_id: int, text_hashes: set[str]) -> set[str]:
    seen = Exposure.objects.filter(user=user_id).values_list("scene_set", flat=True).distinct()
    return set().union(*(text_hashes & SceneSet.hashes(digest) for digest in seen))


def unrevealed_rounds(study_id: int) -> list[Round]:
    """Rounds that are open, or closed and waiting for one that is."""
    return list(Round.objects.filter(study=study_id, revealed_at=None).exclude(state=Round.State.DRAFT))


def unrevealed_rounds_sharing(study_id: int, scene_set: str | None) -> list[Round]:
    return [one for one in unrevealed_rounds(study_id) if SceneSet.overlap(scene_set, one.scene_set_id)]
