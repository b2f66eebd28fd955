"""People's disagreements in a revealed round, without names or machine labels, and what was decided."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _

from annotation.formats.codebook import Feature
from annotation.formats.words import number_text
from annotation.gate.results import Results
from annotation.gate.stored import RoundLabels
from annotation.models import Round
from annotation.models.sealed import Adjudication, RoundScene

if TYPE_CHECKING:
    import reliability

CAUSES = {
    "slip": _("Slip"),
    "unclear_definition": _("Unclear definition"),
    "ambiguous_scene": _("Ambiguous scene"),
}

Votes = dict[str, int]


@dataclass(frozen=True, slots=True)
class Dispute:
    number: int
    slot: int
    feature: Feature
    votes: Votes


def human_ratings(labels: RoundLabels) -> "list[reliability.Ratings]":
    return RoundLabels(labels.round, labels.inputs | {"runs": []}).data.ratings()


def votes_by_slot(ratings: "reliability.Ratings") -> Iterator[tuple[int, Votes]]:
    """In the order of slots, and of categories within each."""
    import numpy as np

    feature = ratings.feature
    name = number_text if feature.scale == "interval" else feature.categories.__getitem__
    values, codes = np.unique(ratings.value, return_inverse=True)
    names = list(map(name, values.tolist()))
    cells, counts = np.unique(ratings.scene * len(names) + codes, return_counts=True)
    slots, codes = np.divmod(cells, len(names) or 1)
    for slot, group in groupby(
        zip(slots.tolist(), codes.tolist(), counts.tolist(), strict=True), itemgetter(0)
    ):
        yield slot, {names[code]: count for _slot, code, count in group}


def disputes(results: Results) -> list[Dispute]:
    """Scene by scene, so that an adjudicator reads each text once."""
    return _disputes(results.round, results.round.salt, frozenset(results.inputs["left_out"]))


@lru_cache(maxsize=4)
def _disputes(round_: Round, salt: str, left_out: frozenset[str]) -> list[Dispute]:
    """Locked labels never change, so they are read once. The salt tells apart rounds with the same id."""
    features = round_.codebook.content.features
    labels = RoundLabels(round_, {"left_out": dict.fromkeys(left_out, "")})
    found = sorted(
        (slot, place, votes)
        for place, ratings in enumerate(human_ratings(labels))
        for slot, votes in votes_by_slot(ratings)
        if len(votes) > 1
    )
    return [Dispute(n, slot, features[place], votes) for n, (slot, place, votes) in enumerate(found, 1)]


def decisions(results: Results) -> dict[tuple[int, str], tuple[str, str]]:
    """Slot and feature, to final label and cause."""
    rows = Adjudication.objects.filter(round=results.round).values_list("slot", "feature", "label", "cause")
    return {(slot, feature): (label, cause) for slot, feature, label, cause in rows}


def shown(results: Results, some: list[Dispute]) -> list[dict[str, Any]]:
    slots = {dispute.slot for dispute in some}
    texts = dict(
        RoundScene.objects.filter(round=results.round, slot__in=slots).values_list("slot", "scene__text")
    )
    decided = decisions(results)
    return [
        {"slot": one.slot, "text": texts[one.slot], "feature": one.feature.key, "votes": one.votes}
        | dict(zip(("label", "cause"), decided.get((one.slot, one.feature.key), (None, None)), strict=True))
        for one in some
    ]


def tally(results: Results) -> dict[str, dict[str, int]]:
    """Per feature: its disagreements, and how many were put down to each cause."""
    features = results.round.codebook.content.by_key
    counts = {key: dict.fromkeys(("disagreements", "open", *CAUSES), 0) for key in features}
    decided = decisions(results)
    for dispute in disputes(results):
        _label, cause = decided.get((dispute.slot, dispute.feature.key), ("", "open"))
        counts[dispute.feature.key]["disagreements"] += 1
        counts[dispute.feature.key][cause] += 1
    return counts


def next_open(results: Results, after: int = 0) -> int | None:
    decided = decisions(results)
    waiting = [one.number for one in disputes(results) if (one.slot, one.feature.key) not in decided]
    return next((number for number in waiting if number > after), waiting[0] if waiting else None)
