"""The planner's page. It reads nothing from the database, so it is open to anyone."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from annotation import planner
from annotation.pages.base import Form, refusals_to
from annotation.pages.design.chart import chart
from annotation.visitors import rationed

DEFAULTS = {"kappa": 0.75, "prevalence": 0.2, "scenes": 200, "raters": 2, "threshold": 0.6, "width": 0.2}


def _slider(low: float, high: float, step: float) -> forms.NumberInput:
    return forms.NumberInput(attrs={"step": step, "data-slider": f"{low} {high} {step}"})


class PlannerForm(Form):
    kappa = forms.FloatField(
        label=_("Agreement you expect (kappa)"),
        help_text=_("0 is chance and 1 is perfect."),
        widget=_slider(0, 1, 0.01),
    )
    prevalence = forms.FloatField(
        label=_("Share of scenes with the feature"),
        help_text=_("0.09 means 9 scenes in 100."),
        widget=_slider(0.01, 0.99, 0.01),
    )
    scenes = forms.IntegerField(label=_("Scenes"), widget=_slider(10, 2000, 10))
    raters = forms.IntegerField(label=_("Annotators for each scene"), widget=_slider(2, 10, 1))
    threshold = forms.FloatField(label=_("Kappa that counts as agreement"), widget=_slider(0, 1, 0.01))
    width = forms.FloatField(label=_("Widest range you would accept"), widget=_slider(0.05, 0.5, 0.01))


@login_not_required
@require_safe
def planner_page(request: HttpRequest) -> HttpResponse:
    form = PlannerForm({name: request.GET.get(name) or usual for name, usual in DEFAULTS.items()})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_to(form), rationed(request):
            plan = planner.forecast(**form.cleaned_data)
            as_is, balanced = planner.curves(plan)
            context |= {
                "plan": plan,
                "headline": planner.headline(plan),
                "chances": planner.chances(plan),
                "needs": planner.needs(plan),
                "chart": chart(plan, as_is, balanced),
                "sizes": [
                    (one.scenes, planner.span(one.range), planner.span(other.range))
                    for one, other in zip(as_is, balanced, strict=True)
                ],
            }
    return render(request, "design/planner.html", context)


urlpatterns = [path("planner/", planner_page, name="planner")]
