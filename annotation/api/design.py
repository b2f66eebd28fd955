"""The planner, a draft's design, practice, and handing scenes on."""

from typing import Any

from django.urls import path
from rest_framework import permissions, serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation import planner
from annotation.api.base import ApiRequest, Strict, documented, parsed
from annotation.formats import limits
from annotation.gate import access, desk
from annotation.models import Role
from annotation.operations import dealing, design, drawing, handing_on, practice
from annotation.visitors import rationed


class PlannerInput(serializers.Serializer):
    kappa = serializers.FloatField()
    prevalence = serializers.FloatField(help_text="The share of scenes that have the feature.")
    scenes = serializers.IntegerField()
    raters = serializers.IntegerField(default=2)
    threshold = serializers.FloatField(default=0.6)
    width = serializers.FloatField(default=0.2)


def _count(least: int = 1, most: int = limits.SCENES, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=least, max_value=most, required=False, **options)


def _names(most: int, **options: Any) -> serializers.ListField:
    name = serializers.CharField(max_length=limits.NAME_LENGTH)
    return serializers.ListField(child=name, max_length=most, required=False, **options)


def _share(most: float = 1, **options: Any) -> serializers.FloatField:
    return serializers.FloatField(min_value=0, max_value=most, required=False, **options)


class DrawInput(Strict):
    method = serializers.ChoiceField(list(drawing.SETTINGS))
    size = _count(help_text="Scenes to draw, for every method but `all`.")
    field = serializers.CharField(required=False, trim_whitespace=False, help_text="For `stratified`.")
    whole_corpus = serializers.BooleanField(
        required=False,
        help_text="For `random` and `stratified`: also correct machines' corpus-wide prevalence.",
    )
    features = _names(drawing.MAX_BALANCED_FEATURES, help_text="For `balanced`: their keys.")
    run = _count(help_text="For `balanced`: the guiding machine run's `number` in the study, not its id.")
    round = _count(help_text="For `balanced`, in place of `run`: a revealed round's `number`.")


class DesignInput(Strict):
    draw = DrawInput(required=False)
    labels_per_scene = _count(
        most=dealing.MAX_LABELS_PER_SCENE, allow_null=True, help_text="Null: everyone labels everything."
    )
    core_size = _count(0, help_text="Scenes that everyone labels, when the rest are shared out.")
    max_scenes = _count(allow_null=True, help_text="The most scenes that one annotator is given.")
    repeat_share = _share(dealing.MAX_REPEAT_SHARE, help_text="The share of each sheet shown a second time.")
    pass_mark = _share(help_text="The share of practice answers that must be right.")


class PracticeSceneInput(serializers.Serializer):
    text = serializers.CharField()
    answers = serializers.DictField(help_text="Feature to the right category. Only these are asked.")
    explanation = serializers.CharField()


class PracticeInput(serializers.Serializer):
    scenes = serializers.ListField(child=PracticeSceneInput(), max_length=design.MAX_PRACTICE_SCENES)
    pass_mark = _share()


class AttemptInput(serializers.Serializer):
    answers = serializers.ListField(
        child=serializers.DictField(),
        max_length=design.MAX_PRACTICE_SCENES,
        help_text="Feature to category, for each practice scene in order.",
    )


class HandOnInput(serializers.Serializer):
    leaving = _names(5000, help_text="Usernames of those who have dropped out.")
    to = _names(5000, help_text="Who takes the scenes. Default: everyone who is still labelling.")


class Planner(APIView):
    permission_classes = [permissions.AllowAny]

    @documented("What a round of this size can show, and the scenes it needs", parameters=[PlannerInput])
    def get(self, request: ApiRequest) -> Response:
        with rationed(request):
            plan = planner.forecast(**parsed(PlannerInput, request.query_params))
            as_is, balanced = ([point.to_dict() for point in curve] for curve in planner.curves(plan))
        return Response(plan.to_dict() | {"curve": as_is, "curve_if_balanced": balanced})


class Design(APIView):
    @documented("Change a draft's draw or assignment; settings left out stay as they are", DesignInput)
    def post(self, request: ApiRequest, round_id: int) -> Response:
        access.round_(request.user, round_id, Role.ADMIN)
        changes = parsed(DesignInput, request.data)
        return Response({"plan": design.change_design(request.user, round_id, **changes).plan})


class PracticeScenes(APIView):
    @documented("A round's practice scenes, with their answers")
    def get(self, request: ApiRequest, round_id: int) -> Response:
        _who, round_ = access.round_(request.user, round_id, Role.RESEARCHER)
        scenes = PracticeSceneInput(practice.scenes_of(round_), many=True).data
        return Response({"scenes": scenes, "pass_mark": round_.pass_mark})

    @documented("Replace a draft's practice scenes", PracticeInput)
    def put(self, request: ApiRequest, round_id: int) -> Response:
        access.round_(request.user, round_id, Role.ADMIN)
        design.replace_practice(request.user, round_id, **parsed(PracticeInput, request.data))
        return self.get(request, round_id)


class OwnPractice(APIView):
    @documented("Your practice scenes, and whether you still have to pass them")
    def get(self, request: ApiRequest, round_id: int) -> Response:
        own = desk.seat(request.user, round_id)
        scenes = [
            {"text": one.text, "features": sorted(one.answers)} for one in practice.scenes_of(own.round)
        ]
        due = practice.is_due(own.round, own.sheet_id)
        return Response({"scenes": scenes, "pass_mark": own.round.pass_mark, "due": due})

    @documented("Answer the practice scenes and get them marked and explained", AttemptInput)
    def post(self, request: ApiRequest, round_id: int) -> Response:
        feedback = practice.attempt(request.user, round_id, **parsed(AttemptInput, request.data))
        scenes = [
            {"given": one.given, "answers": one.scene.answers, "explanation": one.scene.explanation}
            for one in feedback.scenes
        ]
        return Response({"score": feedback.score, "passed": feedback.passed, "scenes": scenes})


class HandOn(APIView):
    @documented("Share out the scenes left by drop-outs and by sheets locked early", HandOnInput)
    def post(self, request: ApiRequest, round_id: int) -> Response:
        access.round_(request.user, round_id, Role.ADMIN)
        return Response(vars(handing_on.hand_on(request.user, round_id, **parsed(HandOnInput, request.data))))


urlpatterns = [
    path("planner/", Planner.as_view(), name="planner"),
    path("rounds/<id:round_id>/design/", Design.as_view(), name="round-design"),
    path("rounds/<id:round_id>/practice/", PracticeScenes.as_view(), name="round-practice"),
    path("rounds/<id:round_id>/sheet/practice/", OwnPractice.as_view(), name="sheet-practice"),
    path("rounds/<id:round_id>/hand-on/", HandOn.as_view(), name="round-hand-on"),
]
