"""Choosing a round's scenes when it opens. `Round.draw` is one of:

{"method": "all"}
{"method": "random", "size": n, "whole_corpus": optional bool}
{"method": "stratified", "size": n, "field": name, "whole_corpus": optional bool}
{"method": "balanced", "size": n, "features": [key], "run" or "round": its number in the study}
"""

from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from annotation.formats.words import quote
from annotation.models import MachineRun, MetadataField, Round, Scene, SceneSet
from annotation.models.sealed import RoundScene
from annotation.models.spells import insert_in_spells
from annotation.operations.shuffling import seed_number

if TYPE_CHECKING:
    from reliability.sampling import Draw

SETTINGS = {
    "all": (),
    "random": ("size", "whole_corpus"),
    "stratified": ("size", "field", "whole_corpus"),
    "balanced": ("size", "features", "run", "round"),
}
MAX_BALANCED_FEATURES = 20


def guide_of(round_: Round) -> MachineRun | Round | None:
    if "run" in round_.draw:
        return MachineRun.objects.filter(study=round_.study_id, number=round_.draw["run"]).first()
    return Round.objects.filter(study=round_.study_id, number=round_.draw.get("round", 0)).first()


def faults(round_: Round) -> list[str]:
    """What is wrong with the draw itself, as opposed to what it is still waiting for."""
    draw, method = round_.draw, round_.draw["method"]
    if extra := [name for name in draw if name not in ("method", *SETTINGS[method])]:
        return [_("This kind of draw does not take %(setting)s.") % {"setting": quote(extra[0])}]
    found = [_("Say how many scenes to draw.")] if method != "all" and "size" not in draw else []
    if method == "stratified" and "field" not in draw:
        found.append(_("Choose the metadata field whose values form the groups."))
    elif method == "stratified" and not MetadataField.objects.filter(
        study=round_.study_id, name=draw["field"]
    ):
        found.append(_("The scenes have no field called %(field)s.") % {"field": quote(draw["field"])})
    return found + (_guide_faults(round_) if method == "balanced" else [])


def _guide_faults(round_: Round) -> list[str]:
    keys, guide = round_.draw.get("features", []), guide_of(round_)
    if guide is None or guide == round_ or {"run", "round"} <= round_.draw.keys():
        return [_("Choose one machine run or one earlier round of this study to guide the draw.")]
    if not 1 <= len(keys) == len(set(keys)) <= MAX_BALANCED_FEATURES:
        return [
            _("Choose from 1 to %(most)s different features to balance.") % {"most": MAX_BALANCED_FEATURES}
        ]
    features, shared = round_.codebook.content.by_key, round_.codebook.same_wording(guide.codebook)
    found = []
    for key in keys:
        names = {"feature": quote(key), "guide": quote(guide.name)}
        if key not in features:
            found.append(_("The codebook has no feature %(feature)s.") % names)
        elif features[key].scale == "interval":
            found.append(_("%(feature)s is a number, so it has no categories to balance.") % names)
        elif key not in shared:
            sentence = _(
                "%(guide)s did not label %(feature)s under this codebook's wording. "
                "Choose a guide that did, or run the machine again with this codebook."
            )
            found.append(sentence % names)
    return found


def blockers(round_: Round) -> list[str]:
    if round_.follows_id:  # It takes over its scenes.
        return []
    available = Scene.objects.filter(study=round_.study_id).count()
    if not available:
        return [_("Upload scenes.")]
    if found := faults(round_):
        return found
    if round_.draw.get("size", 0) > available:
        sentence = _("The draw asks for %(size)s scenes, but the study has only %(available)s.")
        found.append(sentence % {"size": round_.draw["size"], "available": available})
    guide = guide_of(round_) if round_.draw["method"] == "balanced" else None
    if isinstance(guide, MachineRun) and guide.status != MachineRun.Status.FINISHED:
        found.append(
            _("The run %(guide)s has to finish before it can guide a draw.") % {"guide": quote(guide.name)}
        )
    if isinstance(guide, Round) and guide.revealed_at is None:
        sentence = _("The round %(guide)s has to be closed and revealed before it can guide a draw.")
        found.append(sentence % {"guide": quote(guide.name)})
    return found


def draw_scenes(round_: Round) -> None:
    """Store the round's scenes, and set its size, frame and scene set for the caller to save."""
    if earlier := round_.follows:
        rows = list(
            RoundScene.objects.filter(round=earlier).values_list("scene_id", "slot", "stratum", "probability")
        )
        round_.frame_end, round_.scene_set_id = earlier.frame_end, earlier.scene_set_id
    else:
        frame = dict(
            Scene.objects.filter(study=round_.study_id).order_by("id").values_list("id", "text_hash")
        )
        ids = list(frame)
        if round_.draw["method"] == "all":
            rows = [(scene_id, slot, 0, 1.0) for slot, scene_id in enumerate(ids)]
        else:
            draw = _sample(round_, ids)
            drawn = [ids[place] for place in draw.drawn]
            strata, probabilities = draw.stratum[draw.drawn].tolist(), draw.probability[draw.drawn].tolist()
            rows = list(zip(drawn, range(len(drawn)), strata, probabilities, strict=True))
        round_.frame_end = ids[-1]
        touched = ids if round_.touches_corpus else [row[0] for row in rows]
        round_.scene_set_id = SceneSet.store(frame[scene_id] for scene_id in touched)
    round_.size = len(rows)
    columns = ("round_id", "scene_id", "slot", "stratum", "probability")
    insert_in_spells(RoundScene, columns, [(round_.id, *row) for row in rows])


def _sample(round_: Round, frame: list[int]) -> "Draw":
    from annotation.operations.guides import guide_labels
    from reliability import sampling

    draw, seed = round_.draw, seed_number(round_.seed, "draw")
    if draw["method"] == "stratified":
        metadata = (
            Scene.objects.filter(study=round_.study_id).order_by("id").values_list("metadata", flat=True)
        )
        values = [fields.get(draw["field"], "") for fields in metadata.iterator()]
        return sampling.proportional(values, draw["size"], seed=seed)
    if draw["method"] == "balanced" and (guide := guide_of(round_)):
        features = [round_.codebook.content.by_key[key] for key in draw["features"]]
        return sampling.balanced(guide_labels(guide, features, frame), draw["size"], seed=seed)
    return sampling.simple_random(len(frame), draw["size"], seed=seed)
