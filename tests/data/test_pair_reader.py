import numpy as np
import pytest

from palate.data import read_pairs, read_predictions
from tests.data.samples import CSV, FRAME, ROWS, refusal

PAIRS = [(user, item, time) for user, item, _, time in ROWS]


def test_pairs_keep_their_order_and_repeats():
    rows = [("b", 2, 20.0), ("a", 1.0, np.nan), ("b", 2, 20.0), ("c", "3", 10.0)]
    assert read_pairs(rows).rows() == [
        ("b", "2", 20),
        ("a", "1", None),
        ("b", "2", 20),
        ("c", "3", 10),
    ]
    assert read_pairs(np.array([[2, 1], [2, 1]])).rows() == [("2", "1", None)] * 2


@pytest.mark.parametrize("source", [FRAME, ROWS, CSV.encode(), CSV.partition("\n")[2].encode()])
def test_a_rating_beside_a_pair_is_ignored(source):
    assert read_pairs(source).rows() == PAIRS


def test_a_pair_is_not_taken_for_a_header(saved):
    assert len(read_pairs([("user", "movie")])) == len(read_pairs(saved("ann,film\n"))) == 1


def test_no_pairs_still_have_their_columns(saved):
    assert (
        read_pairs([]).schema == read_pairs(saved("user,item\n")).schema == read_pairs(ROWS).schema
    )


def test_half_a_pair_is_refused_and_never_dropped(saved):
    assert refusal(read_pairs, saved("user,item\n1,2\n\n3,\n")).endswith(
        "line 4: the row is incomplete: it has no item. Fix it."
    )
    assert "row 2" in refusal(read_pairs, [(1, 2), (None, None)])


@pytest.mark.parametrize("names", ["rating,predicted", "r_ui,est", "rating,score", "note,rating"])
def test_the_prediction_is_preferred_to_the_rating(saved, names):
    frame = read_predictions(saved(f"uid,iid,{names}\n007,1,4,3.5\n"))
    assert frame.to_dicts() == [
        {"model": None, "user": "007", "item": "1", "time": None, "predicted": 3.5}
    ]


def test_predictions_keep_their_model_and_time(saved):
    path = saved("model,user,item,time,rating,predicted\nsvd,a,x,1970-01-01T00:01:00Z,4,3.5\n")
    assert read_predictions(path).rows() == [("svd", "a", "x", 60, 3.5)]


@pytest.mark.parametrize(
    "text", ["user,item\na,x", "user,item,est\na,x,", "user,item,est\na,x,nan"]
)
def test_a_missing_prediction_is_refused(saved, text):
    assert "predict" in refusal(read_predictions, saved(text))


def test_the_true_rating_is_not_taken_for_a_prediction_with_an_unknown_name(saved):
    assert "svd" in refusal(read_predictions, saved("user,item,rating,svd\na,x,4,3.5\n"))
