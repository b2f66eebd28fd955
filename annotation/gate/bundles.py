"""A revealed round with its proofs. Of other rounds it holds only what the ledger says, which is salted."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.utils.translation import gettext as _

from annotation import ledger
from annotation.errors import Refused
from annotation.formats.bundle import layout
from annotation.formats.bundle.history import History, entry_body
from annotation.formats.bundle.writing import File, json_file, write_zip
from annotation.formats.fingerprints import Record, record_line, without_free_text
from annotation.formats.writers import write_table
from annotation.gate import records
from annotation.gate.results import Results
from annotation.models import SceneSet
from annotation.models.sealed import Report, RoundScene


def bundle(found: Results, *, texts: bool) -> tuple[IO[bytes], str]:
    """The zip, and a name for it. Without `texts` it also lacks notes, raw output and prompts."""
    if found.version is None:
        raise Refused(_("The bundle holds the report, which is not ready yet. Try again when it is."))
    name = f"round-{found.round.number}-report-{found.version}{'' if texts else '-no-texts'}.zip"
    return write_zip(_files(found, texts)), name


def versions(found: Results) -> list[int]:
    return list(
        Report.objects.filter(round=found.round).order_by("version").values_list("version", flat=True)
    )


def _files(found: Results, texts: bool) -> Iterator[File]:
    round_, history = found.round, ledger.history(found.round.study_id)
    manifest = {
        "format": layout.FORMAT,
        "version": layout.VERSION,
        "name": round_.study.name,
        "round": round_.number,
        "report": found.version,
        "texts": texts,
    }
    locks = {lock.hash: lock.number for lock in history.locks(round_.number)}
    parts = history.report(round_.number, found.version or 0).data["parts"]
    salts = {
        "rounds": {str(one.number): one.salt for one in round_.family()},
        "sheets": {str(locks[sheet.receipt]): sheet.salt for sheet in found.sheets},
        "runs": {str(run.number): run.salt for run in found.runs if str(run.number) not in parts},
    }

    def lines(some: Iterable[Record]) -> Iterable[bytes]:
        return map(record_line, some if texts else map(without_free_text, some))

    yield json_file(layout.MANIFEST, manifest)
    yield layout.LEDGER, _ledger_lines(history, manifest)
    yield layout.REPORT, [found.report_json.encode()]
    yield layout.LABELS, write_table(layout.LABEL_COLUMNS, found.label_rows(), "csv")
    yield layout.SCENES, map(record_line, _scenes(round_.id, texts))
    yield json_file(layout.PLAN, history.one("round.opened", round_.number).data["plan"])
    yield json_file(layout.SALTS, salts)
    for codebook in sorted(
        {round_.codebook, *(run.codebook for run in found.runs)}, key=lambda one: one.version
    ):
        yield json_file(layout.codebook_file(codebook.version), codebook.document)
    entries = {sheet.id: locks[sheet.receipt] for sheet in found.sheets}
    for sheet_id, answers in records.by_sheet(entries):
        yield layout.sheet_file(entries[sheet_id]), lines(answers)
    runs = {run.id: run for run in found.runs}
    for run_id, outputs in records.by_run(runs, round_.id):
        yield layout.run_file(runs[run_id].number), lines(outputs)
        if texts:
            yield json_file(layout.provenance_file(runs[run_id].number), runs[run_id].provenance)
    for one in SceneSet.objects.filter(digest__in=history.scene_sets(round_.number)).order_by("digest"):
        yield layout.scene_set_file(one.digest), [bytes(one.packed)]


def _ledger_lines(history: History, manifest: dict[str, Any]) -> Iterator[bytes]:
    head = history.entries[-1]
    yield from (entry.body + b"\n" for entry in history.entries)
    yield (
        entry_body(head.study, (head.number, head.hash), head.at, layout.CLOSING_EVENT, None, manifest)
        + b"\n"
    )


def _scenes(round_id: int, texts: bool) -> Iterator[Record]:
    """In the order of their upload, which is also that of a run's records."""
    names = ("slot", "scene", "text_hash", "stratum", "probability", "text")[: 5 + texts]
    fields = ("slot", "scene__key", "scene__text_hash", "stratum", "probability", "scene__text")[: 5 + texts]
    for row in RoundScene.objects.filter(round=round_id).order_by("scene_id").values_list(*fields).iterator():
        yield dict(zip(names, row, strict=True), probability=repr(row[4]))
