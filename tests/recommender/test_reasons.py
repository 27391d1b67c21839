from datetime import UTC, datetime

import polars as pl
import pytest

import palate
from tests.recommender.observing import LATER, ids
from tests.streams import catalog


@pytest.mark.parametrize("pair", [("1", "5"), ("nobody", "5"), ("1", "nothing")])
def test_a_predictions_parts_add_up_to_it(any_rec, pair):
    explained = any_rec.explain(*pair, LATER)
    assert explained[:4] == any_rec.predict(*pair, LATER)
    assert sum(explained.parts.values()) == pytest.approx(explained.rating, abs=1e-12)
    assert {"overall level", "this item", "this user", "the rest"} <= explained.parts.keys()


def test_a_reason_names_only_the_users_own_items(rec):
    own = {rec.title(item) for item in rec.ratings("1")["item"]}
    named = [found.because.split(" ", 2)[2].split(" and ") for found in rec.recommend("1")]
    assert {title for titles in named for title in titles} - {"trending"} <= own
    assert named[0] != ["trending"]


def test_similar_items_are_those_chosen_together():
    rows = [
        (f"{club}{n}", f"{club}-{item}", 4) for n in range(9) for club in "ab" for item in "xyz"
    ]
    rec = palate.Recommender("mean", scale=(1, 5)).fit(rows)
    assert sorted(ids(rec.similar("a-x"))) == ["a-y", "a-z"]
    assert ids(rec.similar("a-x", exclude="a-y")) == ["a-z"]


def test_an_unrated_item_is_related_by_its_genres(rec):
    rec.update_items(pl.DataFrame({"item": ["new"], "title": ["New"], "genres": [["Western"]]}))
    genres = dict(rec.catalog.frame.select("item", "genres").rows())
    related = rec.similar("new", 5)
    assert ["Western" in genres[found.item] for found in related] == [True] * 5
    assert related[0].because == "it shares genres with New"


def test_the_timeline_has_five_cycles_with_dates_genres_and_means():
    rec = palate.Recommender("mean", catalog())
    rec.learn([("a", item, 1 + item // 2, 86_400 * item) for item in range(1, 8)])
    cycles = rec.timeline("a")
    assert [(cycle.ratings, cycle.mean) for cycle in cycles] == [
        (2, 1.5),
        (1, 2),
        (2, 3),
        (1, 4),
        (1, 4),
    ]
    assert (cycles[0].genres, cycles[3].genres) == (["Comedy", "Drama"], [])
    assert cycles[0][:2] == (datetime(1970, 1, 2, tzinfo=UTC), datetime(1970, 1, 3, tzinfo=UTC))


def test_an_item_is_found_by_its_title_or_suggested(rec):
    title = rec.title("5")
    assert rec.find(5) == rec.find(title.upper()) == "5"
    with pytest.raises(palate.InputError, match=r"Did you mean.*\(id 5\)"):
        rec.find(title[:5] + "x" + title[5:])
