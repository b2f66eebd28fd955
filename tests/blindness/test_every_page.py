"""What must hold for every answer: queries that do not grow with the study, and text that stays text."""

import re

import pytest

from tests.blindness.probes import probes
from tests.blindness.visits import walk

STATES = ("draft", "colleague locked", "follow-up open")
MARKUP = "\"'><zq>&zq;"  # It ends an attribute of either kind, and no page has such an element.
RAW = re.compile("<zq")
VIEWERS = {
    "admin": "",
    "labelling admin": "/desk/|/practice/|^/$",
    "annotator": r"/desk/|^/studies/\d+/$",
    "site owner": "^/site/",
    "signed out": "^/link/|^/crowd/",
}


def markup(found):
    return [
        text.split("\n", 4)[-1]  # After the status, headers, cookies and messages.
        for reply, text in zip(found.replies, found.texts, strict=True)
        if re.search("html|svg", reply.get("Content-Type", ""))
    ]


def query_counts(world, viewer):
    numbers = {probe: number for number, probe in enumerate(probes(world)) if probe.method == "GET"}
    visits = walk(world.people[viewer], numbers)
    return {(numbers[probe], viewer, probe.route.template): found.queries for probe, found in visits}


@pytest.mark.parametrize("state", STATES)
def test_no_query_count_grows_with_the_study(build, state):
    counts = []
    for size in (1, 3):  # Times the scenes, colleagues, rounds and runs.
        with build(state, size=size) as world:
            counts.append(query_counts(world, "admin") | query_counts(world, "annotator"))
    small, large = counts
    grown = {key[1:]: (small[key], count) for key, count in large.items() if count > small[key]}
    assert not grown, "\n".join(f"{place}: {change}" for place, change in grown.items())


@pytest.mark.parametrize("state", STATES)
def test_no_page_turns_a_users_text_into_markup(build, state):
    faults, escaped = set(), set()
    with build(state, mark=MARKUP) as world:
        pages = [probe for probe in probes(world) if not probe.route.is_api]
        for viewer, pattern in VIEWERS.items():
            chosen = [probe for probe in pages if re.search(pattern, probe.address)]
            for probe, found in walk(world.people[viewer], chosen):
                assert found.status < 500, (str(probe), found.replies[-1].exc_info)
                for page in markup(found):
                    faults |= {
                        (str(probe), page[max(at.start() - 60, 0) : at.end()]) for at in RAW.finditer(page)
                    }
                    forms = re.findall(r'<form[^>]*method="post".*?</form>', page, re.DOTALL)
                    assert all("csrfmiddlewaretoken" in form for form in forms), str(probe)
                    if "&lt;zq&gt;" in page:
                        escaped.add(probe.route)
    assert not faults, "\n".join(map(str, sorted(faults)))
    assert len(escaped) > 30
