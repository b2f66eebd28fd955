"""Starting, and moving files in and out."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks import simulated
from benchmarks.lab import Lab
from benchmarks.measuring import Row, typical
from benchmarks.ours import SimulatedStudy, signed_in
from benchmarks.tool import Tool


def start(lab: Lab) -> Iterator[Row]:
    """From the start command to the first page: the median of seven restarts. Memory is the resident
    memory of all the tool's processes a few seconds later, without a database server."""

    def measure(tool: Tool | None) -> tuple[float | None, float | None]:
        if not tool:
            return None, None
        seconds = tool.start_seconds
        time.sleep(3)
        return seconds, tool.megabytes()

    ours = lab.blindlock(lab.small)
    seconds, memory = measure(ours)
    assert seconds and memory
    yield Row("Very first start, which creates the database", ours.first_start_seconds)
    for name, peer, target in (("Potato", "small_potato", 1 / 2), ("Label Studio", "label_studio", None)):
        their_seconds, their_memory = measure(getattr(lab, peer))
        yield Row("Start to first page", seconds, name, their_seconds, at_most=target)
        yield Row("Idle memory", memory, name, their_memory, "MB")


def imports(lab: Lab) -> Iterator[Row]:
    """Over HTTP; Blindlock's figures are medians of three. Potato reads its scenes as it starts, so its
    time is what they add to its start. Blindlock exports one person's and one machine's labels, and
    Label Studio its scenes with one machine's predictions, as JSON."""
    size, studio, potato = lab.medium, lab.label_studio, None
    if lab.small_potato:
        with lab.own_potato(size) as loaded:
            potato = loaded.start_seconds - lab.small_potato.start_seconds
    their_labels, their_export = (studio.add_machine(), studio.export()) if studio else (None, None)

    with lab.own_blindlock(0) as fresh:
        seconds = SimulatedStudy(fresh.site, size).add_scenes()
        yield Row(f"A server's first import, {size:,} scenes", seconds, "Potato", potato, at_most=1 / 2)
        yield Row("Idle memory after it", fresh.megabytes(), unit="MB")
    for database in lab.databases:
        studies = [SimulatedStudy(lab.blindlock(size, database).site, size) for _ in range(3)]
        where = f"{size:,} scenes, {database}"
        seconds = median(study.add_scenes() for study in studies)
        yield Row(f"Import {where}", seconds, "Potato", potato, at_most=1 / 2)
        yield Row(f"Import {where}", seconds, "Label Studio", studio.import_seconds if studio else None)
        seconds = median(study.add_machine() for study in studies)
        yield Row(
            f"Import a machine's labels, {where}", seconds, "Label Studio", their_labels, at_most=1 / 20
        )

        study = studies[0]
        round_id, admin = study.open(), signed_in(study.admin)
        study.add_sheet(round_id, simulated.HUMANS[0])
        study.close(round_id)
        for file, target in (("labels.csv", 1 / 20), ("bundle.zip", None)):
            seconds = typical(3, admin.call, "GET", f"/api/rounds/{round_id}/{file}")
            yield Row(f"Export {file}, {where}", seconds, "Label Studio", their_export, at_most=target)
