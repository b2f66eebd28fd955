"""What a visitor who has not signed in may have computed."""

from itertools import count

import pytest
from django.core.cache import cache
from django.test import Client

from annotation import visitors

FORECAST = "/api/planner/?kappa=0.7&prevalence=0.2&scenes=100"


@pytest.fixture
def slow(monkeypatch):
    """Each computation takes half of a minute's allowance."""
    monkeypatch.setattr(visitors.time, "thread_time", count(0, visitors.SECONDS_A_MINUTE / 2).__next__)
    cache.clear()
    yield
    cache.clear()


def test_an_address_that_has_had_its_share_is_refused_and_nobody_else(app, slow):
    stranger = Client()
    assert [stranger.get(FORECAST).status_code for _ in range(3)] == [200, 200, 429]

    for page in ("/planner/", "/calculator/?tp=1&fp=2&fn=3&tn=4"):
        assert "try again in a minute" in stranger.get(page).text
    assert Client(REMOTE_ADDR="127.0.0.2").get(FORECAST).status_code == 200
    assert app.person("member").get(FORECAST).status_code == 200
