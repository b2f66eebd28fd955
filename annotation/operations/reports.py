"""Report versions: when a new one is due, and computing it."""

import hashlib
from collections.abc import Container
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Count, Sum
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import Refused
from annotation.formats.bundle.facts import Replies, RunShown, recorded_facts
from annotation.formats.fingerprints import provenance_hash, salted_fingerprint
from annotation.gate import access, exposure, records, results
from annotation.gate.stored import RoundLabels, report_inputs
from annotation.models import Job, LedgerEntry, MachineRun, Role, Round, RoundRun, SceneSet, User
from annotation.models.sealed import Report
from annotation.operations import jobs


def refresh_reports(study_id: int, *, just_revealed: Container[int] = ()) -> None:
    """Join finished runs to revealed rounds, and queue the reports that this makes due.

    A run does not join an earlier round while another on the same scenes is unrevealed: it was probably
    made for that one. The caller holds the study's lock.
    """
    finished = MachineRun.objects.filter(study=study_id, status=MachineRun.Status.FINISHED)
    runs = list(finished.select_related("codebook"))
    joined = set(RoundRun.objects.filter(round__study=study_id).values_list("round", "run"))
    for round_ in Round.objects.filter(study=study_id).exclude(revealed_at=None).select_related("codebook"):
        new = [
            RoundRun(round=round_, run=run)
            for run in runs
            if (round_.id, run.id) not in joined
            and round_.codebook.same_wording(run.codebook)
            and SceneSet.overlap(round_.scene_set_id, run.scene_set_id)
        ]
        waits = new and exposure.unrevealed_rounds_sharing(study_id, round_.scene_set_id)
        if round_.id in just_revealed or (new and not waits):
            RoundRun.objects.bulk_create(new)
            queue_report(round_)


def queue_report(round_: Round) -> None:
    jobs.enqueue("report", round_.study_id, round_.id)


@transaction.atomic
def retry_report(actor: User, round_id: int) -> None:
    _who, round_ = access.round_(actor, round_id, Role.RESEARCHER, hold=True)
    job = results.pending_report(round_)
    if job is None or job.state != Job.State.FAILED:
        raise Refused(_("This round has no failed report to retry."))
    queue_report(round_)


def compute_report(job: Job) -> None:
    """The worker's handler. Run twice it stores one version; overtaken by new inputs it stores none."""
    from annotation.analysis import analyse

    round_ = Round.objects.select_related("codebook").get(id=job.subject_id)
    labels = RoundLabels(round_, report_inputs(round_))
    versions = Report.objects.filter(round=round_).order_by("version")

    def is_due() -> bool:
        return labels.inputs == report_inputs(round_) != versions.values_list("inputs", flat=True).last()

    if not is_due():
        return
    report = analyse(labels.data)
    report |= _recorded_facts(labels, report["label_counts"])
    parts = _parts_shown(labels)
    with transaction.atomic():
        ledger.hold(round_.study_id)
        if is_due():
            version = report["version"] = _next_version(round_)
            document = orjson.dumps(report)
            versions.create(
                study_id=round_.study_id,
                round=round_,
                version=version,
                inputs=labels.inputs,
                document=document.decode(),
            )
            ledger.append(
                round_.study_id,
                "report.stored",
                None,
                round=round_.number,
                version=version,
                runs=labels.inputs["runs"],
                parts=parts,
                left_out=sorted(labels.inputs["left_out"]),
                fingerprint=hashlib.sha256(document).hexdigest(),
            )


def _next_version(round_: Round) -> int:
    """From the ledger, which in an imported study knows of versions that did not come along."""
    stored_reports = LedgerEntry.objects.filter(study=round_.study_id, event="report.stored")
    entries = [orjson.loads(body)["data"] for body in stored_reports.values_list("body", flat=True)]
    return 1 + max((data["version"] for data in entries if data["round"] == round_.number), default=0)


def _recorded_facts(labels: RoundLabels, counts: dict[str, dict[str, int]]) -> dict[str, Any]:
    round_, sample = labels.round, labels.data.sample
    return recorded_facts(
        ledger.history(round_.study_id),
        round_.number,
        name=round_.name,
        corpus_counts=sample.corpus_counts if sample else None,
        runs=[
            RunShown(run.number, round_.codebook.same_wording(run.codebook), _replies(run, round_))
            for run in labels.runs
        ],
        label_counts=counts,
        overlap=SceneSet.overlap,
    )


def _replies(run: MachineRun, round_: Round) -> Replies:
    replies = Replies()
    if run.kind != MachineRun.Kind.UPLOAD:  # An upload has no replies to count.
        alike = records.machine_labels([run.id], round_.id).values_list("model", "missing")
        for model, missing, *counts in alike.annotate(
            Sum("prompt_tokens"), Sum("completion_tokens"), Count("id")
        ):
            replies.add(model, orjson.loads(missing).values(), *counts)
    return replies


def _parts_shown(labels: RoundLabels) -> dict[str, dict[str, str]]:
    """A run's own fingerprint cannot be checked without all its labels, and some may still be sealed."""
    round_ = labels.round
    return {
        str(run.number): {
            "fingerprint": salted_fingerprint(records.of_run(run.id, round_.id), round_.salt),
            "provenance": provenance_hash(run.provenance, round_.salt),
        }
        for run in labels.runs
        if not records.shows_whole_run(run, round_)
    }
