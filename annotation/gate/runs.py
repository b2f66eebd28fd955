"""Machine output outside a round: a released run, and a labeler tried on one text."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from annotation.errors import Sealed
from annotation.formats.fingerprints import text_hash
from annotation.gate import access, exposure, records
from annotation.models import MachineRun, Member, Scene, SceneSet, User


def provenance(who: Member, run: MachineRun) -> dict[str, Any] | None:
    """Rules, or a prompt's examples, tell how a scene will be labelled, so rule 3 covers them."""
    return None if exposure.is_labelling(who.user_id, run.scene_set_id) else run.provenance


def released_records(viewer: User, run_id: int, *, warned: bool) -> tuple[MachineRun, records.Records]:
    who, run = access.run(viewer, run_id)
    if run.released_at is None:
        raise Sealed(_("A run's labels are visible only through a closed round, or after it is released."))
    exposure.admit(who, "run", run.number, run.scene_set_id, warned=warned)
    return run, records.fetched_run(run.id)


def label_rows(run: MachineRun, outputs: records.Records) -> Iterator[tuple[str, ...]]:
    for output in outputs:
        for label in output.get("labels", {}).items():
            yield (output["scene"], run.name, "machine", *label)


def admit_trial(who: Member, text: str, *, warned: bool) -> None:
    """Every tried text is recorded, since it may become a scene later. Only a scene's needs the warning."""
    tried = text_hash(text)
    is_scene = Scene.objects.filter(study=who.study_id, text_hash=tried).exists()
    exposure.admit(who, "trial", "text", SceneSet.store([tried]), warned=warned or not is_scene)
