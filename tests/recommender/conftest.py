import copy
from functools import cache

import pytest

import palate
from palate.models import MODELS


@cache
def fitted(name):
    ratings, items = palate.simulate(6000, users=150, items=300, seed=5)
    return palate.Recommender(name, items).fit(ratings)


@pytest.fixture
def rec():
    """The default model, fitted to simulated ratings. Each test has its own copy."""
    return copy.deepcopy(fitted("taste"))


@pytest.fixture(params=MODELS)
def any_rec(request):
    return copy.deepcopy(fitted(request.param))
