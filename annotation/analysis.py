"""From a round's labels to its report. No Django: the worker and the offline verifier both call this."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

import reliability
from annotation.formats.codebook import Codebook, Feature
from reliability.weighted import corpus_figures


class Patterns(NamedTuple):
    """Answers as the few that are distinct, and an index into those for each."""

    distinct: list[dict[str, str]]
    which: NDArray[np.int64]

    @classmethod
    def of(cls, answers: Iterable[str | bytes]) -> "Patterns":
        """Each is a JSON object of feature to category. Only the distinct ones are kept, or parsed."""
        index: dict[str | bytes, int] = defaultdict(itertools.count().__next__)
        which = np.fromiter(map(index.__getitem__, answers), np.int64)
        return cls([orjson.loads(text) for text in index], which)


@dataclass(frozen=True, eq=False)
class Column:
    """One rater's answer for each of `slots`."""

    rater: reliability.Rater
    slots: NDArray[np.int64]
    patterns: Patterns
    features: frozenset[str]  # Those it labelled under the round's own wording; others are never pooled.
    blind: NDArray[np.bool_] | None = None

    def values(self, feature: Feature) -> NDArray[np.float64]:
        """Category codes, or numbers on the interval scale, with NaN for a missing label."""
        patterns, which = self.patterns
        codes = {category: code for code, category in enumerate(feature.categories)}
        number = float if feature.scale == "interval" else codes.__getitem__
        key = feature.key if feature.key in self.features else None
        return np.array([number(p[key]) if key in p else np.nan for p in patterns], dtype=np.float64)[which]

    def label_counts(self) -> NDArray[np.int64]:
        patterns, which = self.patterns
        return np.array([len(self.features.intersection(p)) for p in patterns], dtype=np.int64)[which]


@dataclass(frozen=True, eq=False)
class Sample:
    """How a sampled round stands for its corpus. The arrays are by slot."""

    strata: NDArray[np.int64]
    probabilities: NDArray[np.float64]
    corpus_counts: Mapping[str, Mapping[str, Sequence[int]]]  # feature, machine, count per category


@dataclass(frozen=True, eq=False)
class RoundData:
    codebook: Codebook
    plan: Mapping[str, Any]
    columns: Sequence[Column]
    repeats: Sequence[Column] = ()  # Second answers to hidden repeats, under the same raters.
    left_out: Mapping[str, str] = field(default_factory=dict)  # rater: reason
    sample: Sample | None = None

    def ratings(self) -> list[reliability.Ratings]:
        """Per feature, without the raters who were left out."""
        kept = [column for column in self.columns if column.rater.name not in self.left_out]
        return [to_ratings(feature, kept) for feature in self.codebook.features]

    def report(self, ratings: Sequence[reliability.Ratings]) -> dict[str, Any]:
        plan = {name: self.plan[name] for name in ("threshold", "margin", "epsilon")}
        return reliability.build_report(ratings, **plan).to_dict()


def to_ratings(feature: Feature, columns: Sequence[Column]) -> reliability.Ratings:
    raters: list[reliability.Rater] = []
    parts: list[tuple[NDArray[Any], ...]] = [(np.empty(0, np.int64),) * 3 + (np.empty(0, bool),)]
    for column in columns:
        values = column.values(feature)
        given = ~np.isnan(values)
        if count := int(given.sum()):
            blind = np.ones(count, bool) if column.blind is None else column.blind[given]
            parts.append((column.slots[given], np.full(count, len(raters)), values[given], blind))
            raters.append(column.rater)
    scene, rater, value, blind = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return reliability.Ratings(feature.for_statistics(), tuple(raters), scene, rater, value, blind)


def analyse(data: RoundData) -> dict[str, Any]:
    """Every figure of a round's report. The caller adds the recorded facts: `round`, `sheets`, `runs`."""
    ratings = data.ratings()
    report = data.report(ratings)
    report["label_counts"] = {column.rater.name: _label_counts(column) for column in data.columns}
    if data.left_out:
        everyone = replace(data, left_out={})
        report["left_out"] = {"raters": dict(data.left_out), "with_everyone": data.report(everyone.ratings())}
    for feature, rated in zip(data.codebook.features, ratings, strict=True):
        section = report["features"][feature.key]
        if data.repeats:
            section["self_agreement"] = _self_agreement(feature, data)
        if data.sample and feature.scale != "interval":
            counts = data.sample.corpus_counts.get(feature.key, {})
            figures = corpus_figures(rated, data.sample.strata, data.sample.probabilities, counts)
            section["corpus"] = figures.to_dict()
    return report


def _label_counts(column: Column) -> dict[str, int]:
    counts = column.label_counts()
    blind = counts if column.blind is None else counts[column.blind]
    return {"labels": int(counts.sum()), "blind": int(blind.sum())}


def _self_agreement(feature: Feature, data: RoundData) -> dict[str, Any]:
    """Each annotator's first answers against their second, as a pair of the usual shape."""
    first = {column.rater.name: column for column in data.columns}
    found = {}
    for second in data.repeats:
        passes = [
            replace(column, rater=reliability.Rater(name), blind=None)
            for name, column in (("first", first[second.rater.name]), ("second", second))
        ]
        pairs = data.report([to_ratings(feature, passes)])["features"][feature.key]["pairs"]
        if pairs:
            found[second.rater.name] = pairs[0]
    return found
