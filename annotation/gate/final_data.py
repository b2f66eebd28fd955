"""A revealed round's final data set, made from people's labels alone."""

import heapq
from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from annotation.formats.words import number_text
from annotation.gate import adjudication
from annotation.gate.results import Results

if TYPE_CHECKING:
    import reliability

METHODS = {
    "adjudicated": _("Adjudicated labels"),
    "majority": _("Majority"),
    "dawid_skene": _("Dawid-Skene"),
    "distribution": _("Label distribution"),
}
Row = tuple[int, str, str, str]  # Slot, value, and two columns that depend on the method.


def header(method: str) -> tuple[str, ...]:
    more = {"adjudicated": ("basis", "cause"), "distribution": ("count", "share")}
    return ("scene", "feature", "value", *more.get(method, ("basis", "share")))


def rows(results: Results, method: str) -> Iterator[tuple[str, ...]]:
    """A tie, or a disagreement that nobody has decided, has an empty value and says so.

    The database is read before the first row, so this can be streamed.
    """
    keys, decided = results.scene_column("scene__key"), adjudication.decisions(results)

    def of_feature(ratings: "reliability.Ratings") -> Iterator[tuple[Row, str]]:
        if method == "adjudicated":
            part = _adjudicated(ratings, decided)
        elif method == "distribution":
            part = _distribution(ratings)
        else:
            part = _median(ratings) if ratings.feature.scale == "interval" else _consensus(ratings, method)
        return zip(part, repeat(ratings.feature.key))

    parts = [of_feature(ratings) for ratings in adjudication.human_ratings(results) if len(ratings.scene)]
    by_slot = heapq.merge(*parts, key=lambda pair: pair[0][0])
    return ((keys[slot], feature, value, first, second) for (slot, value, first, second), feature in by_slot)


def _adjudicated(
    ratings: "reliability.Ratings", decided: dict[tuple[int, str], tuple[str, str]]
) -> Iterator[Row]:
    for slot, votes in adjudication.votes_by_slot(ratings):
        if len(votes) == 1:
            [(label, count)] = votes.items()
            yield slot, label, "unanimous" if count > 1 else "one label", ""
        else:
            label, cause = decided.get((slot, ratings.feature.key), ("", ""))
            yield slot, label, "adjudicated" if cause else "undecided", cause


def _distribution(ratings: "reliability.Ratings") -> Iterator[Row]:
    for slot, votes in adjudication.votes_by_slot(ratings):
        for label, count in votes.items():
            yield slot, label, str(count), _share(count / sum(votes.values()))


def _consensus(ratings: "reliability.Ratings", method: str) -> Iterator[Row]:
    from reliability import consensus

    fit = consensus.majority(ratings) if method == "majority" else consensus.dawid_skene(ratings)
    basis = method if getattr(fit, "converged", True) else f"{method}, not converged"
    for slot, code, share in zip(
        fit.scene.tolist(), fit.label.tolist(), fit.shares.max(axis=1).tolist(), strict=True
    ):
        tied = code == consensus.NO_LABEL
        yield slot, "" if tied else fit.categories[code], "tie" if tied else basis, _share(share)


def _median(ratings: "reliability.Ratings") -> Iterator[Row]:
    from statistics import median

    for slot, votes in adjudication.votes_by_slot(ratings):
        numbers = [float(label) for label, count in votes.items() for _copy in range(count)]
        yield slot, number_text(median(numbers)), "median", ""


def _share(share: float) -> str:
    return number_text(round(share, 6))
