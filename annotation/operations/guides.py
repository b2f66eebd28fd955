"""The labels that guide a balanced draw. They are read only to draw: no refusal may depend on them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from annotation.analysis import Column, Patterns
from annotation.formats.codebook import Feature
from annotation.gate import stored
from annotation.models import MachineRun, Round
from annotation.models.bulk import run_sql
from reliability import Rater


def guide_labels(
    guide: MachineRun | Round, features: Sequence[Feature], frame: Sequence[int]
) -> NDArray[np.int64]:
    """(scenes, features) category numbers, -1 where there is none. `frame` is scene ids, ascending."""
    if isinstance(guide, MachineRun):
        rows = run_sql("SELECT scene_id, labels FROM annotation_machinelabel WHERE run_id = %s", [guide.id])
    else:
        left_out = stored.report_inputs(guide)["left_out"]
        sheets = stored.RoundLabels(guide, {}).sheets
        sql = "SELECT scene_id, labels FROM annotation_answer WHERE sheet_id = %s AND NOT is_repeat"
        rows = [row for sheet in sheets if sheet.rater not in left_out for row in run_sql(sql, [sheet.id])]
    places = np.searchsorted(frame, np.array([row[0] for row in rows], dtype=np.int64))
    answers, keys = Patterns.of(row[1] for row in rows), frozenset(one.key for one in features)
    column = Column(Rater("guide"), places, answers, keys)
    return np.column_stack([_majority(column, feature, len(frame)) for feature in features])


def _majority(column: Column, feature: Feature, scenes: int) -> NDArray[np.int64]:
    """A tie goes to the rarer category, which is the one that a balanced draw is looking for."""
    values, width = column.values(feature), len(feature.categories)
    given = ~np.isnan(values)
    codes = values[given].astype(np.int64)
    cells, votes = np.unique(column.slots[given] * width + codes, return_counts=True)
    place, code = np.divmod(cells, width)
    best_first = np.lexsort((np.bincount(codes, minlength=width)[code], -votes, place))
    labelled, first = np.unique(place[best_first], return_index=True)
    labels = np.full(scenes, -1, dtype=np.int64)
    labels[labelled] = code[best_first][first]
    return labels
