"""Decodes stored labels without any check. Entry points get these only through `gate.results`."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import orjson
from django.db import connection
from django.db.models import Count

from annotation.formats.bundle import layout
from annotation.formats.fingerprints import unpack_scene_set
from annotation.models import LeftOut, MachineRun, Round, RoundRun, SceneSet, Sheet
from annotation.models.bulk import roomy_cursor, run_sql
from annotation.models.sealed import MachineLabel, RoundScene

if TYPE_CHECKING:
    from annotation.analysis import Column, Patterns, RoundData, Sample

LABEL_COLUMNS = layout.LABEL_COLUMNS


def report_inputs(round_: Round) -> dict[str, Any]:
    """What can change after closing, and so makes a new version of the report."""
    return inputs_by_round([round_])[round_.id]


def inputs_by_round(rounds: Sequence[Round]) -> dict[int, dict[str, Any]]:
    families = {one.id: {member.id for member in one.family()} for one in rounds}
    runs = (
        RoundRun.objects.filter(round__in=rounds).order_by("run__number").values_list("round", "run__number")
    )
    left_out = LeftOut.objects.filter(round__in=set().union(*families.values()))
    return {
        round_id: {
            "runs": [number for joined, number in runs if joined == round_id],
            "left_out": {one.rater: one.reason for one in left_out if one.round_id in family},
        }
        for round_id, family in families.items()
    }


@dataclass
class RoundLabels:
    """The labels behind one version of a round's report: its family's sheets, and the runs in `inputs`."""

    round: Round
    inputs: dict[str, Any]

    @cached_property
    def sheets(self) -> list[Sheet]:
        sheets = Sheet.objects.filter(round__in=self.round.family()).select_related("round")
        return sorted(sheets, key=lambda sheet: (sheet.round.number, sheet.rater))  # As a bundle has them.

    @cached_property
    def runs(self) -> list[MachineRun]:
        runs = MachineRun.objects.filter(study=self.round.study_id, number__in=self.inputs["runs"])
        return list(runs.select_related("codebook"))

    def scene_column(self, field: str) -> list[Any]:
        """One field of `RoundScene` (such as `scene__key`) for every slot."""
        return list(
            RoundScene.objects.filter(round=self.round).order_by("slot").values_list(field, flat=True)
        )

    @cached_property
    def scene_ids(self) -> list[int]:
        query = "SELECT scene_id FROM annotation_roundscene WHERE round_id = %s ORDER BY slot"
        return [scene_id for (scene_id,) in run_sql(query, [self.round.id])]

    @cached_property
    def data(self) -> "RoundData":
        from annotation.analysis import RoundData

        return RoundData(
            codebook=self.round.codebook.content,
            plan=self.round.plan,
            columns=[*self._sheet_columns(repeats=False), *self._run_columns()],
            repeats=self._sheet_columns(repeats=True) if self.round.repeat_share else [],
            left_out=self.inputs["left_out"],
            sample=self._sample(),
        )

    def label_rows(self) -> Iterator[tuple[str, str, str, str, str]]:
        """Long form, as LABEL_COLUMNS. The database is read before the first row, so this can be streamed."""
        return layout.label_rows(self.scene_column("scene__key"), self.data)

    def _sheet_columns(self, *, repeats: bool) -> list["Column"]:
        from annotation.analysis import Column
        from reliability import Rater

        features = frozenset(self.round.codebook.content.by_key)
        read = self._read("answer", "sheet_id", self.sheets, "is_repeat = %s", repeats)
        return [
            Column(
                Rater(sheet.rater, "human", bool(sheet.independent)),
                slots,
                labels,
                features,
                self._unseen[sheet.exposed_id][slots] if sheet.exposed_id else None,
            )
            for sheet, (slots, labels) in zip(self.sheets, read, strict=True)
        ]

    def _run_columns(self) -> list["Column"]:
        from annotation.analysis import Column
        from reliability import Rater

        if self.round.draw["method"] == "all":  # A range is read several times faster than a list.
            read = self._read("machinelabel", "run_id", self.runs, "scene_id <= %s", self.round.frame_end)
        else:
            drawn = "scene_id IN (SELECT scene_id FROM annotation_roundscene WHERE round_id = %s)"
            read = self._read("machinelabel", "run_id", self.runs, drawn, self.round.id)
        return [
            Column(Rater(run.name, "machine"), slots, labels, self.round.codebook.same_wording(run.codebook))
            for run, (slots, labels) in zip(self.runs, read, strict=True)
        ]

    @cached_property
    def _unseen(self) -> dict[str, Any]:
        """For each set of scenes that some author had been exposed to, which slots lie outside it."""
        import numpy as np

        digests = {sheet.exposed_id for sheet in self.sheets if sheet.exposed_id}
        hashes = self.scene_column("scene__text_hash") if digests else []
        found = {}
        for one in SceneSet.objects.filter(digest__in=digests):
            exposed = unpack_scene_set(one.packed)
            found[one.digest] = np.array([text_hash not in exposed for text_hash in hashes], dtype=bool)
        return found

    @cached_property
    def _slots_by_id(self) -> tuple[Any, Any]:
        """The round's scene ids in order, and the slot of each."""
        import numpy as np

        return np.unique(self.scene_ids, return_index=True)

    def _read(
        self, table: str, owner: str, raters: Sequence[Sheet | MachineRun], condition: str, parameter: int
    ) -> list[tuple[Any, "Patterns"]]:
        """Each rater's slots and labels. The database joins each into one text, which halves the time."""
        import numpy as np

        from annotation.analysis import Patterns

        if not raters:
            return []
        join = "string_agg" if connection.vendor == "postgresql" else "group_concat"
        query = f"""
            SELECT {owner}, {join}(CAST(scene_id AS TEXT), ' '), {join}(labels, '\n') FROM annotation_{table}
            WHERE {owner} IN ({", ".join(str(one.id) for one in raters)}) AND {condition} GROUP BY {owner}
        """
        ids, slots = self._slots_by_id
        read = {}
        with roomy_cursor() as cursor:
            for rater_id, scene_ids, joined in cursor.execute(query, [parameter]):
                places = ids.searchsorted(np.fromstring(scene_ids, dtype=np.int64, sep=" "))
                # A line at a time: a list of them all would take longer to allocate than to read.
                read[rater_id] = slots[places], Patterns.of(io.BytesIO(joined.encode()))
        return [read.get(rater.id, (slots[:0], Patterns.of(()))) for rater in raters]

    def _sample(self) -> "Sample | None":
        import numpy as np

        from annotation.analysis import Sample

        if self.round.draw["method"] == "all":
            return None
        probabilities = np.array(self.scene_column("probability"))
        frame_size = round(float((1 / probabilities).sum()))
        counts: dict[str, dict[str, list[int]]] = {}
        runs = self.runs if self.round.touches_corpus else []
        in_frame = MachineLabel.objects.filter(run__in=runs, scene__lte=self.round.frame_end)
        tallies: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
        for run_id, labels, times in in_frame.values_list("run", "labels").annotate(Count("id")):
            tallies[run_id].update(dict.fromkeys(orjson.loads(labels).items(), times))
        for run in runs:
            tally = tallies[run.id]
            for key in self.round.codebook.same_wording(run.codebook):
                per_category = [tally[key, name] for name in run.codebook.content.by_key[key].categories]
                if sum(per_category) == frame_size:
                    counts.setdefault(key, {})[run.name] = per_category
        return Sample(np.array(self.scene_column("stratum")), probabilities, counts)
