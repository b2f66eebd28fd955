"""The newest report of each of a study's rounds, all at once."""

from typing import Any, NamedTuple

import orjson
from django.db.models import OuterRef, Subquery

from annotation.gate import access, exposure
from annotation.gate.stored import inputs_by_round
from annotation.models import Member, Role, Round, User
from annotation.models.sealed import Report


class History(NamedTuple):
    viewer: Member
    reports: dict[Round, dict[str, Any]]
    computing: list[Round]  # Without a report, or with one that a late run or a left-out rater has outdated.
    withheld: list[Round]  # Not revealed yet, or on scenes that the viewer is still labelling.


def open_history(viewer: User, study_id: int, *, warned: bool) -> History:
    who = access.member(viewer, study_id, Role.RESEARCHER)
    rounds = list(who.study.rounds.exclude(state=Round.State.DRAFT).select_related("codebook"))
    by_id = {one.id: one for one in rounds}
    for one in rounds:
        one.follows = by_id.get(one.follows_id or 0)  # So that `family` needs no query.
    closed = exposure.closed_to(viewer.id, (one.scene_set_id for one in rounds))
    allowed = [one for one in rounds if one.revealed_at and one.scene_set_id not in closed]
    subjects = {str(one.number): str(one.scene_set_id) for one in allowed}
    exposure.admit_all(who, "results", subjects, warned=warned)
    newest = Report.objects.filter(round=OuterRef("round")).order_by("-version").values("version")[:1]
    rows = Report.objects.filter(round__in=allowed, version=Subquery(newest))
    inputs = inputs_by_round(rounds)
    documents = {
        round_id: document
        for round_id, made_from, document in rows.values_list("round", "inputs", "document")
        if made_from == inputs[round_id]
    }
    return History(
        who,
        {one: orjson.loads(documents[one.id]) for one in allowed if one.id in documents},
        [one for one in allowed if one.id not in documents],
        [one for one in rounds if one not in allowed],
    )
