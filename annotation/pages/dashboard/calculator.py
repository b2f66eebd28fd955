"""`table` and `derive` in the browser. It touches no study, so it needs no sign-in."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from annotation.pages.base import Form, page_of, refusals_to
from annotation.presentation import calculator, pairs
from annotation.visitors import rationed


class TableForm(Form):
    tp = forms.IntegerField(label=_("Both say yes"), min_value=0)
    fp = forms.IntegerField(label=_("Only the second says yes"), min_value=0)
    fn = forms.IntegerField(label=_("Only the first says yes"), min_value=0)
    tn = forms.IntegerField(label=_("Both say no"), min_value=0)


class DeriveForm(Form):
    scenes = forms.IntegerField(label=_("Scenes"), min_value=1)
    kappa = forms.CharField(label=_("Kappa, exactly as printed"), max_length=30)
    positives_a = forms.IntegerField(label=_("The first rater's yeses"), min_value=0)
    positives_b = forms.IntegerField(label=_("The second rater's yeses"), min_value=0)


@login_not_required
@require_safe
def calculator_page(request: HttpRequest) -> HttpResponse:
    table, derive = (
        form(request.GET if request.GET.keys() & form.base_fields else None)
        for form in (TableForm, DeriveForm)
    )
    context: dict[str, Any] = {"table": table, "derive": derive}
    if table.is_valid():
        with refusals_to(table), rationed(request):
            context["figures"] = pairs.two_by_two_grid(calculator.table(**table.cleaned_data))
    if derive.is_valid():
        with refusals_to(derive), rationed(request):
            derived = calculator.derivation(**derive.cleaned_data)
            page = page_of(request, derived["tables"])
            grid = calculator.derived_grid(derived, slice(max(page.start_index() - 1, 0), page.end_index()))
            context |= {"derived": grid, "page": page}
            if len(derived["tables"]) == 1:
                context["figures"] = pairs.two_by_two_grid(calculator.table(*derived["tables"][0]))
    return render(request, "dashboard/calculator.html", context)


urlpatterns = [path("calculator/", calculator_page, name="calculator")]
