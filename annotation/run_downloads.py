"""A released run as a file, for the page and the API alike."""

from django.http import StreamingHttpResponse

from annotation.formats.fingerprints import record_line
from annotation.formats.writers import CONTENT_TYPES, batches, write_table
from annotation.gate import runs
from annotation.gate.results import LABEL_COLUMNS
from annotation.models import User
from annotation.transfers import download

FILES = ("labels.csv", "output.jsonl")


def released_file(
    viewer: User, run_id: int, file: str, *, warned: bool, bom: bool = False
) -> StreamingHttpResponse:
    run, records = runs.released_records(viewer, run_id, warned=warned)
    name = f"run-{run.number}-{file}"
    if file == "output.jsonl":
        chunks = (b"".join(map(record_line, some)) for some in batches(records, 1000))
        return download(chunks, name, CONTENT_TYPES["jsonl"])
    return download(
        write_table(LABEL_COLUMNS, runs.label_rows(run, records), "csv", bom=bom), name, CONTENT_TYPES["csv"]
    )
