import pytest

from palate import InputError
from palate.models import Bias, Itfa, Pearson, resolve
from palate.models.predictor import Predictor
from tests.streams import SCALE, as_given, catalog, predictor_of, stream


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no model called 'svd'.*blend"):
        resolve("svd")


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (Pearson, {"user_weight": 1.5}),
        (Pearson, {"item_threshold": float("nan")}),
        (Pearson, {"user_overlap": 0}),
        (Itfa, {"cycles": 0}),
        (Itfa, {"cycles": 2.5}),
        (Itfa, {"cycles_by": "week"}),
        (Bias, {"user_shrinkage": 0}),
    ],
)
def test_a_parameter_out_of_range_is_refused(kind, parameters):
    with pytest.raises(InputError, match="is not valid"):
        kind(**parameters)


@pytest.mark.parametrize("name", ["timefly", "itfa"])
@pytest.mark.parametrize("items", [None, {"6": []}])
def test_timefly_without_genres_says_how_to_supply_them(name, items):
    with pytest.raises(InputError, match="--items FILE"):
        Predictor(resolve(name), SCALE, items and catalog(items))


def test_pearson_refuses_what_cannot_fit_in_memory_and_stays_usable():
    predictor = predictor_of("pearson")
    crowd = as_given([(str(user), "1", 3, 0) for user in range(500_000)])
    with pytest.raises(InputError, match=r"500,000 users.*needs [\d,.]+ GB"):
        predictor.admit(crowd)
    assert stream(predictor, [("a", "1", 4, 0), ("b", "1", 2, 1)])["rating"].tolist() == [2.75, 4]
