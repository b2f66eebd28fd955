"""Label files: machines' labels become runs, and people's become locked sheets marked as imported."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.errors import Refused
from annotation.formats.fingerprints import compact_json
from annotation.formats.labels import LabelFile
from annotation.formats.options import ReadOptions
from annotation.formats.words import quote, quote_all
from annotation.gate import access
from annotation.models import Codebook, LedgerEntry, MachineRun, Member, Role, Round, Scene, Sheet, User
from annotation.models.sealed import Answer, MachineLabel, RoundScene
from annotation.models.spells import insert_in_spells
from annotation.operations import codebooks, naming, reports, runs, sheets, staging
from annotation.operations.label_files import Reader, raters_of_kind

Rows = list[tuple[int, str]]  # A rater's labels as they are stored: the scene's row id, and compact JSON.


@dataclass(frozen=True)
class LabelImport:
    runs: list[MachineRun] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        stored = (
            (_("Imported as locked sheets: %(names)s."), [sheet.rater for sheet in self.sheets]),
            (_("Imported as machine runs: %(names)s."), [run.name for run in self.runs]),
        )
        return "\n".join(sentence % {"names": quote_all(names)} for sentence, names in stored if names)


class _Machine(NamedTuple):
    rows: Rows
    scene_set: str


def import_machine_labels(
    actor: User, study_id: int, codebook_id: int, data: bytes, name: str, options: ReadOptions
) -> LabelImport:
    """One run per machine in the file. Uploading the same labels again changes nothing."""
    admin = access.member(actor, study_id, Role.ADMIN)
    reader = Reader(admin, codebooks.in_study(study_id, codebook_id), data, name, options, people=False)
    file = reader.read()
    machines = _machines(reader, file)
    with staging.turn(study_id):
        _require_unchanged(reader)
        staged_runs = _stage_runs(reader, machines)
        with transaction.atomic():
            admin = access.member(actor, study_id, Role.ADMIN, hold=True)
            _require_unchanged(reader)
            return LabelImport(_finish_runs(admin, reader, staged_runs), [], file.notices)


def import_sheets(
    actor: User, round_id: int, data: bytes, name: str, options: ReadOptions, *, independent: bool
) -> LabelImport:
    """Labels collected elsewhere: blind and independent as declared by the admin, not verified."""
    admin, round_ = access.round_(actor, round_id, Role.ADMIN)
    _require_open(round_)
    reader = Reader(admin, round_.codebook, data, name, options, people=True)
    file = reader.read()
    machines = _machines(reader, file)
    people = {rater: _rows(reader, file, rater) for rater in raters_of_kind(file, "human")}
    in_round = set(RoundScene.objects.filter(round=round_).values_list("scene", flat=True))
    notices = list(file.notices)
    # Whether a sample leaves any out is not told, since a balanced draw is sealed.
    labelled = (row[0] for rows in people.values() for row in rows)
    if people and (round_.draw["method"] != "all" or not in_round.issuperset(labelled)):
        notices.append(_("People's labels for scenes outside this round's sample were left out."))
    people = {rater: [row for row in rows if row[0] in in_round] for rater, rows in people.items()}
    with staging.turn(round_.study_id):
        _require_unchanged(reader)
        staged_sheets, staged_runs = _stage_sheets(admin, round_, people), _stage_runs(reader, machines)
        with transaction.atomic():
            admin, round_ = access.round_(actor, round_id, Role.ADMIN, hold=True)
            _require_open(round_)
            locked = _lock_sheets(admin, round_, staged_sheets, independent)
            return LabelImport(_finish_runs(admin, reader, staged_runs), locked, notices)


def _require_open(round_: Round) -> None:
    if round_.state != Round.State.OPEN:
        raise Refused(_("Sheets can be imported only into an open round."))


def _require_unchanged(reader: Reader) -> None:
    """The file was read before the lock, against a codebook and scenes that may not have been fixed yet."""
    document = Codebook.objects.filter(id=reader.codebook.id).values_list("document", flat=True).first()
    _key, some_scene, _hash = next(iter(reader.scenes.values()))
    if document != reader.codebook.document or not Scene.objects.filter(id=some_scene).exists():
        raise Refused(_("The codebook or the scenes changed during the upload. Try again."))
    reader.codebook.refresh_from_db(fields=["frozen_at"])


def _rows(reader: Reader, file: LabelFile, rater: str) -> Rows:
    scenes = reader.scenes
    return sorted([(scenes[key][1], compact_json(labels)) for key, labels in file.labels[rater].items()])


def _machines(reader: Reader, file: LabelFile) -> dict[str, _Machine]:
    return {
        rater: _Machine(_rows(reader, file, rater), reader.scene_set(file.labels[rater]))
        for rater in raters_of_kind(file, "machine")
    }


def _stage_runs(reader: Reader, machines: dict[str, _Machine]) -> dict[str, MachineRun]:
    """By rater: the finished run that holds these labels already, or a staged one that now does."""
    earlier = {rater: _same_upload(reader, rater, one.rows) for rater, one in machines.items()}
    staged = {
        rater: MachineRun(scene_set_id=one.scene_set, total=len(one.rows))
        for rater, one in machines.items()
        if not earlier[rater]
    }
    staging.store_runs(reader.admin.study_id, staged.values())
    rows = ((run.id, *row) for rater, run in staged.items() for row in machines[rater].rows)
    insert_in_spells(MachineLabel, ("run_id", "scene_id", "labels"), rows)
    for run in staged.values():
        run.fingerprint = runs.fingerprint_of(run)
    return {rater: earlier[rater] or staged[rater] for rater in machines}


def _finish_runs(admin: Member, reader: Reader, machines: dict[str, MachineRun]) -> list[MachineRun]:
    def finish(rater: str, staged: MachineRun) -> MachineRun:
        provenance = {"file": reader.name[:200], "rater": rater, "by": admin.pseudonym}
        kind, scene_set = MachineRun.Kind.UPLOAD, staged.scene_set_id
        run = runs.begin_run(admin, rater, kind, reader.codebook, provenance, scene_set, staged.total, staged)
        run.done = run.total
        runs.finish_run(run, staged.fingerprint)
        return run

    finished = [run if run.finished_at else finish(rater, run) for rater, run in machines.items()]
    reports.refresh_reports(admin.study_id)
    return finished


def _same_upload(reader: Reader, rater: str, rows: Rows) -> MachineRun | None:
    """Only the admin's own uploads are compared: a match against any other run would tell what it holds."""
    uploads = reader.codebook.runs.filter(kind=MachineRun.Kind.UPLOAD, total=len(rows))
    own = uploads.filter(provenance__by=reader.admin.pseudonym)
    for run in (run for run in own if run.provenance["rater"] == rater):
        labels = MachineLabel.objects.filter(run=run).order_by("scene_id").values_list("scene", "labels")
        if list(labels) == rows:
            return run
    return None


def _imported_by(sheet: Sheet) -> str | None:
    entry = LedgerEntry.objects.filter(study=sheet.study_id, hash=sheet.receipt).first()
    return orjson.loads(entry.body)["actor"] if entry and sheet.member_id is None else None


def _same_sheet(admin: Member, round_: Round, rater: str, rows: Rows) -> Sheet | None:
    earlier = Sheet.objects.filter(round__in=round_.family(), rater=rater).first()
    # Under a sealed draw, whether two files match would tell which scenes were drawn.
    if earlier is None or round_.draw_is_sealed or _imported_by(earlier) != admin.pseudonym:
        return None
    answers = Answer.objects.filter(sheet=earlier).order_by("position").values_list("scene", "labels")
    return earlier if list(answers) == rows else None


def _stage_sheets(admin: Member, round_: Round, people: dict[str, Rows]) -> dict[str, tuple[Sheet, str]]:
    """By rater: the locked sheet that holds these labels already, or a staged one with its fingerprint."""
    earlier = {rater: _same_sheet(admin, round_, rater, rows) for rater, rows in people.items()}
    staged = {rater: Sheet() for rater in people if not earlier[rater]}
    _require_unused(round_, staged)
    staging.store_sheets(round_.study_id, staged.values())
    rows = (
        (sheet.id, position, *row, 1)
        for rater, sheet in staged.items()
        for position, row in enumerate(people[rater], 1)
    )
    insert_in_spells(Answer, ("sheet_id", "position", "scene_id", "labels", "revision"), rows)
    for rater, sheet in staged.items():
        # Progress is visible before closing, so it must not tell how many of these a sealed draw holds.
        sheet.total = sheet.dealt = sheet.done = round_.size if round_.draw_is_sealed else len(people[rater])
    return {
        rater: (sheet, "") if sheet else (staged[rater], sheets.fingerprint_of(staged[rater]))
        for rater, sheet in earlier.items()
    }


def _require_unused(round_: Round, raters: Iterable[str]) -> None:
    taken = naming.rater_names(round__in=round_.family()) | naming.run_names(round_.study_id)
    for rater in raters:
        if rater in taken:
            sentence = _("This round already has a rater called %(rater)s, whose labels cannot be replaced.")
            raise Refused(sentence % {"rater": quote(rater)})


def _lock_sheets(
    admin: Member, round_: Round, found: dict[str, tuple[Sheet, str]], independent: bool
) -> list[Sheet]:
    staged = {rater: pair for rater, pair in found.items() if not pair[0].locked_at}
    _require_unused(round_, staged)
    for rater, (sheet, fingerprint) in staged.items():
        sheet.study_id, sheet.round, sheet.rater = round_.study_id, round_, rater
        sheet.independent, sheet.started_at = independent, timezone.now()
        sheet.save(force_update=True)
        sheets.seal(sheet, Sheet.Ending.IMPORT, admin, fingerprint)
    return [sheet for sheet, _fingerprint in found.values()]
