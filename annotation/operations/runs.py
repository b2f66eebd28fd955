"""What all machine runs share, whether uploaded or made here: their beginning and their end."""

from typing import Any

from django.utils import timezone

from annotation import ledger
from annotation.formats.fingerprints import provenance_hash, salted_fingerprint
from annotation.gate import records
from annotation.models import Codebook, MachineRun, Member
from annotation.operations import codebooks, naming


def begin_run(
    by: Member,
    name: str,
    kind: str,
    codebook: Codebook,
    provenance: dict[str, Any],
    scene_set: str,
    total: int,
    staged: MachineRun | None = None,
) -> MachineRun:
    """For a caller that holds the study's lock. A name already in use gets a number.

    With `staged`, the run takes over that row, and so the labels stored under it.
    """
    codebooks.freeze(codebook, by)
    runs = MachineRun.objects.filter(study=by.study_id)
    taken = naming.run_names(by.study_id) | naming.rater_names(study=by.study_id)
    run = MachineRun(
        study_id=by.study_id,
        number=naming.next_number(runs, by.study_id, "run"),
        name=naming.unused(name[:190], taken),
        kind=kind,
        codebook=codebook,
        provenance=provenance,
        scene_set_id=scene_set,
        total=total,
    )
    if staged:
        run.id, run.salt = staged.id, staged.salt
    run.save(force_update=bool(staged))
    ledger.append(
        by.study_id,
        "run.started",
        by,
        run=run.number,
        name=run.name,
        kind=kind,
        codebook=codebook.version,
        provenance=provenance_hash(provenance, run.salt),
    )
    return run


def fingerprint_of(run: MachineRun) -> str:
    return salted_fingerprint(records.of_run(run.id), run.salt)


def finish_run(run: MachineRun, fingerprint: str) -> None:
    """Fix a run for good. The caller holds the study's lock, and then calls `reports.refresh_reports`."""
    run.fingerprint = fingerprint
    run.status, run.finished_at, run.error = MachineRun.Status.FINISHED, timezone.now(), ""
    run.save()
    ledger.append(run.study_id, "run.finished", None, run=run.number, fingerprint=run.fingerprint)
