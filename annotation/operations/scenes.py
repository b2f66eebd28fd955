"""Adding and removing scenes, and choosing which metadata annotators may see."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from statistics import median_low

import orjson
from django.db import transaction
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import BadInput, Refused
from annotation.formats.fingerprints import text_hash
from annotation.formats.options import ReadOptions
from annotation.formats.scenes import SceneFile, inspect_scenes, read_scenes
from annotation.formats.table import Problems, Reading, naming
from annotation.formats.words import quote
from annotation.gate import access
from annotation.gate import scenes as scene_gate
from annotation.models import MachineRun, MetadataField, PracticeScene, Role, Round, Scene, User
from annotation.models.bulk import run_sql
from annotation.models.spells import insert_in_spells
from annotation.operations import staging

SAMPLE_TEXTS, SAMPLE_LENGTH, SAMPLE_LETTERS = 3, 400, 40


@dataclass(frozen=True)
class SceneImport:
    added: int
    unchanged: int
    fields: list[str]
    notices: list[str]

    @property
    def summary(self) -> str:
        sentence = _("Scenes added: %(added)s. Already in the study: %(unchanged)s.")
        return sentence % {"added": self.added, "unchanged": self.unchanged}


@dataclass
class ScenePreview:
    """What an import would do. It holds names of fields, and never their values."""

    reading: Reading | None = None
    problems: list[str] = field(default_factory=list)
    outcome: SceneImport | None = None
    texts: list[str] = field(default_factory=list)
    typical_length: int = 0
    letters: str = ""  # Those beyond ASCII, by which a wrong encoding shows.


def preview_scenes(actor: User, study_id: int, data: bytes, name: str, options: ReadOptions) -> ScenePreview:
    access.member(actor, study_id, Role.ADMIN)
    preview = ScenePreview()
    try:
        file = read_scenes(data, name, options)
        preview.reading = file.reading
        preview.outcome = _compare(file, list(map(text_hash, file.texts)), _stored(study_id), name, study_id)
    except BadInput as error:
        preview.problems = [error.reason, *error.problems]
        with suppress(BadInput):
            preview.reading = preview.reading or inspect_scenes(data, name, options)
        return preview
    some = file.texts[:1000]
    preview.typical_length = median_low(map(len, some))
    preview.letters = "".join(sorted(c for c in set("".join(some)) if not c.isascii())[:SAMPLE_LETTERS])
    # A column picked by hand may be the wrong one, and hold a machine's labels.
    if not options.text_column:
        preview.texts = [Truncator(text).chars(SAMPLE_LENGTH) for text in some[:SAMPLE_TEXTS]]
    return preview


def import_scenes(actor: User, study_id: int, data: bytes, name: str, options: ReadOptions) -> SceneImport:
    """All or nothing, and harmless to repeat."""
    access.member(actor, study_id, Role.ADMIN)
    file = read_scenes(data, name, options)
    hashes = list(map(text_hash, file.texts))
    with staging.turn(study_id):
        access.member(actor, study_id, Role.ADMIN)  # The study may have gone during the wait.
        stored = _stored(study_id)
        outcome = _compare(file, hashes, stored, name, study_id)
        if not outcome.added:
            return outcome
        metadata = (orjson.dumps(fields).decode() for fields in file.metadata)
        rows = zip(repeat(study_id), file.keys, file.texts, hashes, metadata)
        staging.hide_new_scenes(study_id)
        columns = ("study_id", "key", "text", "text_hash", "metadata")
        insert_in_spells(Scene, columns, [row for row in rows if row[1] not in stored])
        with transaction.atomic():
            admin = access.member(actor, study_id, Role.ADMIN, hold=True)
            staging.show_new_scenes(study_id)
            fields = [MetadataField(study_id=study_id, name=field) for field in file.fields]
            MetadataField.objects.bulk_create(fields, ignore_conflicts=True)
            ledger.append(study_id, "scenes.added", admin, count=outcome.added)
    return outcome


def _stored(study_id: int) -> dict[str, str]:
    return dict(Scene.objects.filter(study=study_id).values_list("key", "text_hash"))


def _compare(
    file: SceneFile, hashes: list[str], stored: dict[str, str], name: str, study_id: int
) -> SceneImport:
    sentence = _("The study already has a scene %(scene)s, with another text.")
    problems, known, added, copies = Problems(file.reading), set(stored.values()), 0, 0
    in_use = PracticeScene.objects.filter(round__study=study_id).exclude(round__state=Round.State.DRAFT)
    practised = set(in_use.values_list("text_hash", flat=True))
    with naming(name):
        for key, new, line in zip(file.keys, hashes, file.lines, strict=True):
            if new in practised:
                problems.add(line, _("This text is a practice scene, whose answers annotators have seen."))
            elif key not in stored:
                added += 1
                copies += new in known
            elif stored[key] != new:
                problems.add(line, sentence % {"scene": quote(key)})
        problems.refuse()
    notices = list(file.notices)
    if copies:
        notices.append(_("New scenes with the same text as an earlier one: %(count)s.") % {"count": copies})
    if added < len(file.keys) and file.fields:
        notices.append(_("Scenes that the study already had keep their earlier metadata."))
    return SceneImport(added, len(file.keys) - added, file.fields, notices)


def are_used(study_id: int) -> bool:
    opened = Round.objects.filter(study=study_id).exclude(state=Round.State.DRAFT)
    return opened.exists() or MachineRun.objects.filter(study=study_id).exists()


def remove_scenes(actor: User, study_id: int) -> None:
    """Start again after a wrong upload, for as long as nothing rests on the scenes."""
    access.member(actor, study_id, Role.ADMIN)
    with staging.turn(study_id), transaction.atomic():
        admin = access.member(actor, study_id, Role.ADMIN, hold=True)
        if are_used(study_id):
            raise Refused(_("Scenes cannot be removed once a round or a machine run has used them."))
        run_sql("DELETE FROM annotation_scene WHERE study_id = %s", [study_id])
        MetadataField.objects.filter(study=study_id).delete()
        ledger.append(study_id, "scenes.removed", admin)


@transaction.atomic
def mark_context(actor: User, study_id: int, field: str, is_context: bool) -> None:
    """Applies to rounds opened afterwards; an open round keeps what its plan says."""
    admin = access.member(actor, study_id, Role.ADMIN, hold=True)
    scene_gate.refuse_while_labelling(admin)
    if not MetadataField.objects.filter(study=study_id, name=field).update(is_context=is_context):
        raise BadInput(_("The scenes have no field called %(field)s.") % {"field": quote(field)})
    ledger.append(study_id, "context.marked", admin, field=field, is_context=is_context)
