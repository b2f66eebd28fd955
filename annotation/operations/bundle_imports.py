"""A verified bundle becomes a study that carries on the original's ledger."""

import re
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, models, transaction
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import BadInput
from annotation.formats import limits
from annotation.formats.bundle import layout
from annotation.formats.bundle.history import Entry, History
from annotation.formats.fingerprints import compact_json, unpack_scene_set
from annotation.gate import exposure
from annotation.gate.stored import report_inputs
from annotation.models import (
    Codebook,
    LedgerEntry,
    LeftOut,
    MachineRun,
    Role,
    Round,
    RoundRun,
    Scene,
    SceneSet,
    Sheet,
    Study,
    User,
)
from annotation.models.sealed import Answer, MachineLabel, Report, RoundScene
from annotation.models.spells import insert_in_spells
from annotation.operations import drawing, reports, staging, studies

if TYPE_CHECKING:
    from annotation.verification import Verified


@dataclass(frozen=True)
class BundleImport:
    round: Round
    is_new: bool


def import_bundle(actor: User, file: IO[bytes], receipts: list[str]) -> BundleImport:
    """All or nothing. Importing the same report again gives the study that it made the first time."""
    from annotation.verification import verify

    studies.require_study_creator(actor)
    verified = verify(file, receipts)
    if not verified.contents.manifest["texts"]:
        raise BadInput(_("This bundle checks, but a study needs its scenes. Ask for the bundle with texts."))
    try:
        with staging.turn():
            User.objects.select_for_update(no_key=True).get(id=actor.id)  # A double submit waits here.
            if earlier := _imported_before(actor, verified.contents.stored):
                return BundleImport(earlier, is_new=False)
            return BundleImport(_Importer(verified).store(actor), is_new=True)
    except (DataError, IntegrityError, ValidationError):
        raise BadInput(_("This bundle holds values that no Blindlock server would have written.")) from None


def _imported_before(actor: User, stored: Entry) -> Round | None:
    for member in actor.memberships.filter(study__uid=stored.study):
        origin = ledger.imported(member.study_id)
        if member.is_admin and origin and origin.data["report"] == stored.hash:
            return Round.objects.get(study=member.study_id, number=stored.data["round"])
    return None


def _marked(name: str) -> str:
    """A closed round cannot be renamed, so every page of results says where it came from."""
    return _("%(name)s (imported)") % {"name": name[: limits.NAME_LENGTH - 30]}


def _highest_numbers(history: History) -> dict[str, int]:
    found = dict.fromkeys(("member", "round", "run", "codebook"), 0)
    for entry in history.entries:
        pseudonym = re.fullmatch(r"human-(\d{1,9})", str(entry.data.get("member")), re.ASCII)
        numbers = {
            "member": int(pseudonym[1]) if pseudonym else 0,
            "round": entry.data["round"] if entry.event == "round.opened" else 0,
            "run": entry.data["run"] if entry.event == "run.started" else 0,
            "codebook": entry.data["version"] if entry.event == "codebook.frozen" else 0,
        }
        found = {kind: max(found[kind], numbers[kind]) for kind in found}
    return found


class _Importer:
    def __init__(self, verified: "Verified") -> None:
        self.verified, self.contents = verified, verified.contents
        self.history, self.archive = self.contents.history, self.contents.archive
        self.study = Study.objects.create(
            uid=self.contents.stored.study, name=_marked(self.contents.manifest["name"]), is_staged=True
        )
        self.scene_ids: dict[str, int] = {}
        self.codebooks: dict[int, Codebook] = {}
        self.rounds: dict[int, Round] = {}

    def store(self, actor: User) -> Round:
        contents = self.contents
        self._store_ledger()
        self._store_scenes()
        for version in contents.codebooks:
            self.codebooks[version] = self.study.codebooks.create(
                version=version,
                document=self.archive.document(layout.codebook_file(version)),
                frozen_at=self.history.one("codebook.frozen", version).at,
            )
        *earlier, round_ = map(self._store_round, contents.family)
        sheets = {self._store_sheet(lock): lock for lock in contents.locks}
        runs = [self._store_run(shown.number) for shown in contents.runs]
        for run in runs:
            RoundRun.objects.bulk_create(RoundRun(round=one, run=run) for one in self.rounds.values())
        self._store_report(round_)
        with transaction.atomic():
            studies.require_study_creator(User.objects.get(id=actor.id))  # It may have been erased by now.
            self._fix(sheets, runs)
            admin = studies.enrol(self.study.id, actor, [Role.ADMIN], by=None)
            exposure.record(admin, "upload", "bundle", str(round_.scene_set_id))
            for one in earlier:  # Their own reports are not in the bundle.
                reports.queue_report(one)
        return round_

    def _fix(self, sheets: dict[Sheet, Entry], runs: list[MachineRun]) -> None:
        """Last of all, since labels that are fixed could not be discarded a few at a time."""
        for sheet, lock in sheets.items():
            # Nobody here saw it being filled in, whoever locked it on the original server.
            Sheet.objects.filter(id=sheet.id).update(
                locked_at=lock.at, locked_by=Sheet.Ending.IMPORT, receipt=lock.hash
            )
        for run in runs:
            end = self.history.one("run.finished", run.number)
            MachineRun.objects.filter(id=run.id).update(status=MachineRun.Status.FINISHED, finished_at=end.at)
        Study.objects.filter(id=self.study.id).update(is_staged=False)

    def _store_ledger(self) -> None:
        entries = self.history.entries
        rows = ((self.study.id, one.number, one.event, one.body.decode(), one.hash) for one in entries)
        insert_in_spells(LedgerEntry, ("study_id", "number", "event", "body", "hash"), rows)
        ledger.append(
            self.study.id,
            "study.imported",
            None,
            round=self.contents.manifest["round"],
            report=self.contents.stored.hash,
            checked_against=[entry.hash for entry in self.verified.anchors],
            highest=_highest_numbers(self.history),
        )
        for digest, packed in self.contents.scene_sets.items():
            if SceneSet.store(unpack_scene_set(packed)) != digest:
                raise ValidationError("A scene set is not sorted.")

    def _store_scenes(self) -> None:
        records = self.archive.records(layout.SCENES)
        rows = ((self.study.id, one["scene"], one["text"], one["text_hash"], "{}") for one in records)
        insert_in_spells(Scene, ("study_id", "key", "text", "text_hash", "metadata"), rows)
        self.scene_ids = dict(Scene.objects.filter(study=self.study).values_list("key", "id"))

    def _store_round(self, opening: Entry) -> Round:
        number, data = opening.data["round"], opening.data
        own_name = self.verified.report.stated["round"]["name"] if opening is self.contents.opening else ""
        round_ = self.rounds[number] = self.study.rounds.create(
            number=number,
            name=_marked(own_name or _("Round %(number)s") % {"number": number}),
            codebook=self.codebooks[data["codebook"]],
            follows=self.rounds.get(data["follows"]),
            state=Round.State.CLOSED,
            salt=self.contents.salts["rounds"][number],
            size=data["size"],
            frame_end=max(self.scene_ids.values(), default=0),
            scene_set_id=data["scenes"],
            opened_at=opening.at,
            closed_at=self.history.one("round.closed", number).at,
            revealed_at=self.history.one("round.revealed", number).at,
            **_plan_fields(data["plan"]),
        )
        rows = (
            (round_.id, self.scene_ids[one.key], one.slot, one.stratum, float(one.probability))
            for one in self.contents.scenes
        )
        insert_in_spells(RoundScene, ("round_id", "scene_id", "slot", "stratum", "probability"), rows)
        return round_

    def _store_sheet(self, lock: Entry) -> Sheet:
        data = lock.data
        sheet = Sheet.objects.create(
            study=self.study,
            round=self.rounds[data["round"]],
            rater=data["rater"],
            salt=self.contents.salts["sheets"][lock.number],
            total=data["total"],
            dealt=data["total"],
            done=data["done"],
            independent=data["independent"],
            started_at=None if data["independent"] is None else lock.at,
            exposed_id=data["exposed"],
        )
        rows = (
            (
                *(sheet.id, position, self.scene_ids[one["scene"]], 1),
                *(compact_json(one.get(field, {})) for field in ("labels", "highlights")),
                *(one.get("note", ""), one.get("skipped", ""), "repeat" in one, "unsure" in one),
                one.get("active_ms", 0),
            )
            for position, one in enumerate(self.archive.records(layout.sheet_file(lock.number)), 1)
        )
        columns = (
            "sheet_id position scene_id revision"
            " labels highlights note skip_reason is_repeat unsure active_ms"
        )
        insert_in_spells(Answer, columns.split(), rows)
        return sheet

    def _store_run(self, number: int) -> MachineRun:
        start, end = (self.history.one(event, number) for event in ("run.started", "run.finished"))
        column = next(one for one in self.contents.columns if one.rater.name == start.data["name"])
        run = self.study.runs.create(
            number=number,
            name=start.data["name"],
            kind=start.data["kind"],
            codebook=self.codebooks[start.data["codebook"]],
            provenance=self.archive.document(layout.provenance_file(number)),
            scene_set_id=SceneSet.store(
                self.contents.scenes[slot].text_hash for slot in column.slots.tolist()
            ),
            total=len(column.slots),
            done=len(column.slots),
            salt=self.contents.salts["runs"].get(number, ""),
            fingerprint=end.data["fingerprint"],
            created_at=start.at,
        )
        rows = (
            (
                *(run.id, self.scene_ids[one["scene"]]),
                *(compact_json(one.get(field, {})) for field in ("labels", "evidence", "missing")),
                *(one.get("raw", ""), one.get("model", "")),
                *(one.get("prompt_tokens", 0), one.get("completion_tokens", 0)),
            )
            for one in self.archive.records(layout.run_file(number))
        )
        columns = "run_id scene_id labels evidence missing raw model prompt_tokens completion_tokens"
        insert_in_spells(MachineLabel, columns.split(), rows)
        return run

    def _store_report(self, round_: Round) -> None:
        report = self.verified.report
        for rater, reason in report.stated.get("left_out", {}).get("raters", {}).items():
            LeftOut.objects.create(round=round_, rater=rater, reason=reason)
        Report.objects.create(
            study=self.study,
            round=round_,
            version=self.contents.manifest["report"],
            inputs=report_inputs(round_),
            document=report.text.decode(),
        )


def _plan_fields(plan: dict[str, Any]) -> dict[str, Any]:
    found = {name: plan.get(name, default) for name, default in Round().plan.items()}
    for name, value in found.items():
        field: Any = Round._meta.get_field(name)
        is_json = isinstance(field, models.JSONField)
        if (isinstance(value, list | dict) and not is_json) or field.to_python(value) != value:
            raise ValidationError("A setting of the plan has the wrong type.")
        field.run_validators(value)
    fields = found["context_fields"]
    if not isinstance(fields, list) or not all(isinstance(name, str) for name in fields):
        raise ValidationError("The context fields are not a list of names.")
    if found["draw"]["method"] not in list(drawing.SETTINGS):
        raise ValidationError("The draw is of an unknown kind.")
    return found
