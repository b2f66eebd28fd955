"""Recomputing, from the rows themselves, every fingerprint that the ledgers hold."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.formats.fingerprints import document_hash, salted_fingerprint, text_hash
from annotation.formats.words import quote
from annotation.gate import records
from annotation.models import LedgerEntry, MachineRun, Round, Scene, Sheet, Study
from annotation.models.sealed import Report
from annotation.operations import sheets

# An event, and the fields of its entry that say which thing the fingerprint is of.
_SUBJECTS = {
    "codebook.frozen": ("version",),
    "report.stored": ("round", "version"),
    "round.opened": ("round",),
    "run.finished": ("run",),
    "sheet.locked": ("round", "rater"),
}
Fingerprints = dict[tuple[Any, ...], str]


@dataclass
class Audit:
    studies: int = 0
    entries: int = 0
    sheets: int = 0
    runs: int = 0
    problems: list[str] = field(default_factory=list)


def audit_installation() -> Audit:
    audit = Audit()
    for study in Study.objects.order_by("id"):
        audit.problems += [f"{quote(study.name)}: {problem}" for problem in _problems(study)]
        audit.studies += 1
    audit.entries = LedgerEntry.objects.count()
    audit.sheets = Sheet.objects.exclude(locked_at=None).count()
    audit.runs = MachineRun.objects.filter(status=MachineRun.Status.FINISHED).count()
    return audit


def _problems(study: Study) -> Iterator[str]:
    if number := _first_break(study):
        yield _("The ledger's chain breaks at entry %(number)s.") % {"number": number}
        return
    recorded: Fingerprints = {}
    receipts: Fingerprints = {}
    brought: set[tuple[Any, ...]] = set()
    run_salts: dict[int, str] = {}
    entries = {entry.hash: entry for entry in ledger.history(study.id).entries}
    for entry in entries.values():
        if names := _SUBJECTS.get(entry.event):
            subject = (entry.event, *(entry.data[name] for name in names))
            recorded[subject], receipts[subject] = entry.data["fingerprint"], entry.hash
        elif entry.event == "study.imported":
            # A bundle brings the whole ledger but one round, and of each run the part that the round shows.
            brought = set(recorded)
            salt = study.rounds.filter(number=entry.data["round"]).values_list("salt", flat=True).first()
            for run, part in entries[entry.data["report"]].data["parts"].items():
                recorded["run.finished", int(run)], run_salts[int(run)] = part["fingerprint"], salt or ""
    found = dict(_recomputed(study, receipts, run_salts))
    for subject in found | recorded:
        if found.get(subject) != recorded.get(subject) and (subject in found or subject not in brought):
            sentence = _("What is stored does not match the ledger's %(event)s for %(subject)s.")
            named = zip(_SUBJECTS[subject[0]], subject[1:], strict=True)
            yield sentence % {"event": subject[0], "subject": ", ".join(f"{k} {v}" for k, v in named)}
    scenes = Scene.objects.filter(study=study).values_list("text", "text_hash")
    if changed := sum(text_hash(text) != stored_hash for text, stored_hash in scenes.iterator()):
        yield _("Scenes whose text does not match its hash: %(count)s.") % {"count": changed}


def _first_break(study: Study) -> int | None:
    previous = None
    for entry in LedgerEntry.objects.filter(study=study):
        if _sha256(entry.body) != entry.hash or orjson.loads(entry.body)["previous"] != previous:
            return entry.number
        previous = entry.hash
    return None


def _recomputed(
    study: Study, receipts: Fingerprints, run_salts: dict[int, str]
) -> Iterator[tuple[tuple[Any, ...], str]]:
    for codebook in study.codebooks.exclude(frozen_at=None):
        yield ("codebook.frozen", codebook.version), document_hash(codebook.document)
    for round_ in study.rounds.exclude(state=Round.State.DRAFT):
        scenes = records.of_round(round_.id)
        yield ("round.opened", round_.number), salted_fingerprint(scenes, round_.salt)
    for sheet in Sheet.objects.filter(study=study).exclude(locked_at=None).select_related("round"):
        subject = ("sheet.locked", sheet.round.number, sheet.rater)
        fingerprint = sheets.fingerprint_of(sheet)
        yield subject, fingerprint if sheet.receipt == receipts.get(subject) else "another receipt"
    for run in study.runs.filter(status=MachineRun.Status.FINISHED):
        salt = run_salts.get(run.number, run.salt)
        yield ("run.finished", run.number), salted_fingerprint(records.of_run(run.id), salt)
    reports = Report.objects.filter(study=study).values_list("round__number", "version", "document")
    for number, version, document in reports.iterator(1):
        yield ("report.stored", number, version), _sha256(document)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
