"""The worker's side of a run. Results are stored as they come, so it can stop and carry on at any point."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import F, QuerySet, Sum
from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import Refused
from annotation.formats.fingerprints import compact_json
from annotation.labelers.driver import label_all
from annotation.labelers.result import Result
from annotation.models import Job, MachineRun, Scene
from annotation.models.bulk import insert_rows
from annotation.models.sealed import MachineLabel, RoundScene
from annotation.operations import jobs, reports, runs
from annotation.operations.labelers import Labeler

Status = MachineRun.Status
Batch = list[tuple[int, Result]]
BATCH = 1000
COLUMNS = (
    "run_id",
    "scene_id",
    "labels",
    "evidence",
    "missing",
    "raw",
    "model",
    "prompt_tokens",
    "completion_tokens",
)


def carry_out_run(job: Job) -> None:
    under_way = MachineRun.objects.filter(id=job.subject_id, status__in=[Status.QUEUED, Status.RUNNING])
    resumed_since = Job.objects.filter(kind=job.kind, subject_id=job.subject_id, id__gt=job.id)

    def should_stop() -> bool:
        return not under_way.exists() or resumed_since.exists() or not jobs.this_attempt(job).exists()

    if should_stop() or not under_way.update(status=Status.RUNNING):
        return
    run = MachineRun.objects.select_related("codebook").get(id=job.subject_id)
    try:
        for batch in (_detect if run.kind == MachineRun.Kind.RULES else _ask)(run, should_stop):
            _store(run, batch)
    except DatabaseError:
        raise  # The job is sent again, and the run carries on.
    except Exception as error:
        cause = (
            str(error) if isinstance(error, Refused) else _("The worker met an error. Its log says where.")
        )
        if not should_stop():
            under_way.update(status=Status.FAILED, error=cause)
        raise
    if not under_way.filter(done=F("total")).exists():
        return
    # Every scene has its result, so the labels can no longer change while they are read.
    fingerprint = runs.fingerprint_of(run)
    with transaction.atomic():
        ledger.hold(run.study_id)
        if finished := under_way.select_for_update().first():
            runs.finish_run(finished, fingerprint)
            reports.refresh_reports(run.study_id)


def _scene_ids(run: MachineRun) -> QuerySet[Any, int]:
    if number := run.provenance["round"]:
        in_round = RoundScene.objects.filter(round__study=run.study_id, round__number=number)
        return in_round.order_by("scene_id").values_list("scene_id", flat=True)
    # Scenes are only ever added once a run exists, so these are the ones that it began with.
    return Scene.objects.filter(study=run.study_id).order_by("id").values_list("id", flat=True)[: run.total]


def _waiting(run: MachineRun, *fields: str) -> Iterator[tuple[Any, ...]]:
    done = set(MachineLabel.objects.filter(run=run).values_list("scene_id", flat=True))
    ids = [scene_id for scene_id in _scene_ids(run) if scene_id not in done]
    for start in range(0, len(ids), BATCH):
        yield from (
            Scene.objects.filter(id__in=ids[start : start + BATCH]).order_by("id").values_list("id", *fields)
        )


def _detect(run: MachineRun, should_stop: Callable[[], bool]) -> Iterator[Batch]:
    detector, field = Labeler.of(run).detector(), run.provenance["language_field"]
    scenes = _waiting(run, "text", "metadata")
    while not should_stop() and (some := list(islice(scenes, BATCH))):
        yield [(scene_id, detector.label(text, metadata.get(field))) for scene_id, text, metadata in some]


def _ask(run: MachineRun, should_stop: Callable[[], bool]) -> Iterator[Batch]:
    spent = MachineLabel.objects.filter(run=run).aggregate(
        tokens=Sum(F("prompt_tokens") + F("completion_tokens"))
    )
    cap = None if run.token_cap is None else run.token_cap - (spent["tokens"] or 0)
    with Labeler.of(run).llm() as llm:
        scenes = ((scene_id, text) for scene_id, text in _waiting(run, "text"))
        yield from label_all(llm, scenes, concurrency=run.concurrency, should_stop=should_stop, token_cap=cap)


@transaction.atomic
def _store(run: MachineRun, batch: Batch) -> None:
    """Holds the run's row, because a worker that was taken for dead may still bring the same scenes."""
    unfinished = MachineRun.objects.filter(id=run.id).exclude(status=Status.FINISHED)
    if not batch or not unfinished.select_for_update().values_list("id"):
        return
    # A range, since for a list PostgreSQL would go through all of a new run's labels each time.
    ids = [scene_id for scene_id, _result in batch]
    present = MachineLabel.objects.filter(run=run, scene__id__range=(min(ids), max(ids)))
    done = set(present.values_list("scene_id", flat=True))
    batch = [pair for pair in batch if pair[0] not in done]
    insert_rows(MachineLabel, COLUMNS, [(run.id, scene_id, *_fields(result)) for scene_id, result in batch])
    # A detector's missing labels are its output (no rule matched), so progress does not count them.
    failed = sum(bool(result.missing) for _id, result in batch) if run.kind == MachineRun.Kind.LLM else 0
    unfinished.update(done=F("done") + len(batch), failed=F("failed") + failed)


def _fields(result: Result) -> tuple[str | int, ...]:
    replies = [*result.earlier_raw, result.raw] if result.raw or result.earlier_raw else []
    return (
        compact_json(result.values),
        compact_json(result.evidence),
        compact_json(result.missing),
        compact_json(replies) if replies else "",
        result.model,
        result.input_tokens,
        result.output_tokens,
    )
