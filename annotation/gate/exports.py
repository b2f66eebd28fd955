"""A revealed round's scenes. `Results` has recorded the exposure to them that their metadata would be."""

import marshal
import tempfile
from collections.abc import Iterator, Sequence

import orjson
from django.db.models import TextField
from django.db.models.functions import Cast

from annotation.formats.writers import batches
from annotation.gate.results import Results
from annotation.models.sealed import RoundScene

IN_MEMORY = 2**20  # Bytes.


def scenes(found: Results) -> tuple[list[str], Iterator[Sequence[str]]]:
    """The metadata's fields, and rows of id, text, inclusion probability and those fields.

    The fields are known only after the last scene, so the rows wait in a file and memory stays flat.
    """
    columns = ("scene__key", "scene__text", "probability", Cast("scene__metadata", TextField()))
    stored = RoundScene.objects.filter(round=found.round).order_by("slot").values_list(*columns)
    waiting = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 (`rows` closes it)
    names: set[str] = set()
    sizes = []
    for batch in batches(stored.iterator(), 500):
        decoded = [(key, text, p, orjson.loads(metadata)) for key, text, p, metadata in batch]
        names.update(*(row[3] for row in decoded))
        sizes.append(waiting.write(marshal.dumps(decoded)))
    fields = sorted(names)

    def rows() -> Iterator[Sequence[str]]:
        with waiting:
            waiting.seek(0)
            for size in sizes:
                for key, text, probability, metadata in marshal.loads(waiting.read(size)):
                    yield (key, text, repr(probability), *[metadata.get(field, "") for field in fields])

    return fields, rows()
