import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import palate
from palate import InputError
from palate.ranking.scan import ORDERS
from tests.recommender.observing import LATER, behaviour, ids, saved_bytes


def of_genre(rec, genre):
    return set(rec.catalog.frame.filter(pl.col("genres").list.contains(genre))["item"])


@pytest.mark.parametrize("by", ORDERS)
def test_a_long_list_holds_every_unrated_item_once(any_rec, by):
    rated = set(any_rec.ratings("1")["item"])
    listed = ids(any_rec.recommend("1", 10**9, by=by))
    assert sorted(listed) == sorted(set(any_rec.catalog.frame["item"]) - rated)


@pytest.mark.parametrize("by", ORDERS)
@pytest.mark.parametrize("genres", [None, "Western"])
def test_pages_join_up_into_the_long_list(rec, by, genres):
    wishes = {"by": by, "genres": genres, "at": LATER}
    pages = [rec.recommend("1", 7, offset=offset, **wishes) for offset in range(0, 140, 7)]
    assert [found for page in pages for found in page] == rec.recommend("1", 140, **wishes)


@pytest.mark.parametrize("by", ORDERS)
def test_in_a_large_catalogue_a_short_list_is_the_start_of_the_whole_one(by):
    ratings, items = palate.simulate(30_000, items=3000)
    aisles = pl.concat_list(pl.format("Aisle {}", pl.int_range(pl.len()) % 40))
    rec = palate.Recommender("bias", items.frame.with_columns(genres=aisles)).fit(ratings)
    for genres in (None, ["aisle 1"], ["Aisle 1", "Aisle 2"], [f"Aisle {n}" for n in range(9)]):
        whole = rec.recommend("1", 3000, by=by, genres=genres, at=LATER)
        for n in (10, 100, 600):
            assert rec.recommend("1", n, by=by, genres=genres, at=LATER) == whole[:n]
    rec.update_items([{"item": "new", "genres": "Aisle 1"}])
    listed = ids(rec.recommend("nobody", 3000, by=by, genres="Aisle 1"))
    assert set(listed) == of_genre(rec, "Aisle 1") >= {"new"}


def test_a_listed_rating_is_the_prediction(any_rec):
    for found in any_rec.recommend("2", at=LATER):
        assert (found.rating, found.low, found.high) == any_rec.predict("2", found.item, LATER)[:3]


def test_filters_fill_the_list_when_enough_items_qualify(rec):
    wars, usual = of_genre(rec, "War"), ids(rec.recommend("nobody"))
    assert set(ids(rec.recommend("nobody", len(wars), genres="war"))) == wars
    either = ids(rec.recommend("nobody", 999, genres=["War", "Western"]))
    assert set(either) == wars | of_genre(rec, "Western")
    assert set(ids(rec.recommend("nobody", among=[7, "299", "unknown"]))) == {"7", "299"}
    assert len(set(ids(rec.recommend("nobody", exclude=usual))) - set(usual)) == 10


@pytest.mark.parametrize(
    "wishes", [{"among": []}, {"among": ["unknown"]}, {"genres": "Opera"}, {"n": 0}]
)
def test_a_list_is_empty_when_nothing_qualifies(rec, wishes):
    assert rec.recommend("1", **wishes) == []


@pytest.mark.parametrize(
    "wishes", [{"n": -1}, {"n": 2.5}, {"offset": -1}, {"by": "luck"}, {"history": {}}]
)
def test_a_senseless_request_is_refused(rec, wishes):
    with pytest.raises(InputError):
        rec.recommend("1", **wishes)


def test_a_strangers_very_next_list_reflects_their_first_rating(any_rec):
    general = any_rec.recommend("ann")
    assert {found.because for found in general} == {"it is trending"}
    (film,) = any_rec.recommend("ann", 1, genres="Horror", by="popular")
    any_rec.rate("ann", film.item, 5)
    personal = any_rec.recommend("ann")
    assert set(ids(personal)) - set(ids(general))
    assert f"you liked {film.title}" in {found.because for found in personal}


def test_a_disliked_item_pulls_in_nothing(rec):
    rec.rate("ann", rec.recommend("ann")[0].item, 1)
    assert {found.because for found in rec.recommend("ann")} == {"it is trending"}


def test_by_rating_is_highest_first_and_keeps_barely_rated_items_off_the_top(any_rec):
    any_rec.rate("fan", "obscure", 5)
    listed = any_rec.recommend("1", by="rating")
    counts = dict(any_rec.ratings()["item"].value_counts().rows())
    ratings = [found.rating for found in listed]
    assert ratings == pytest.approx(sorted(ratings, reverse=True), abs=1e-6)
    assert min(counts[found.item] for found in listed) > 2


def test_an_unavailable_item_leaves_every_list_and_keeps_its_ratings(rec):
    gone, count = rec.recommend("nobody")[0], len(rec)
    neighbour = rec.similar(gone.item)[0].item
    rec.update_items(pl.DataFrame({"item": [gone.item], "available": [False]}))
    assert gone.item not in ids(rec.recommend("nobody", 999) + rec.similar(neighbour, 999))
    assert gone.item not in rec.recommend_many()["item"]
    assert (len(rec), rec.title(gone.item)) == (count, gone.title)
    rec.update_items(pl.DataFrame({"item": [gone.item], "available": [True]}))
    assert rec.recommend("nobody")[0].item == gone.item


def test_seen_hides_an_item_and_feeds_ranking_but_not_predictions(any_rec):
    film, before = any_rec.recommend("ann")[0], any_rec.predict("ann", "5", LATER)
    any_rec.seen("ann", film.item)
    listed = any_rec.recommend("ann", 999)
    assert film.item not in ids(listed)
    assert f"you chose {film.title}" in {found.because for found in listed}
    assert any_rec.predict("ann", "5", LATER) == before


def test_a_guest_gets_a_personal_list_and_nothing_is_stored(any_rec):
    history = {found.item: 5 for found in any_rec.recommend(genres="Sci-Fi", n=3, by="popular")}
    before = saved_bytes(any_rec)
    listed = any_rec.recommend(history={**history, "unknown": 1})
    assert len(listed) == 10
    assert not set(ids(listed)) & set(history)
    assert listed[0].because.startswith("you liked")
    assert saved_bytes(any_rec) == before


@pytest.mark.parametrize(
    "history",
    [
        {3: 5, "7": 1.5},
        [("3", 5), [7.0, 1.5]],
        [{"item": " 3", "rating": 5}, {"rating": 1.5, "item": 7}],
        [(3, 2), (3, 5), (7, 1.5)],
        [("3", "5"), ("7", "1,5")],
    ],
)
def test_a_history_means_the_same_however_it_is_written(rec, history):
    guest = rec.match(history)
    assert (guest.items, guest.ratings.tolist(), guest.seen) == (["3", "7"], [5, 1.5], ["3", "7"])


def test_an_empty_history_gets_the_general_list_and_a_bad_one_is_refused(rec):
    assert rec.recommend(history={}, at=LATER) == rec.recommend(at=LATER)
    with pytest.raises(InputError, match="outside the scale"):
        rec.recommend(history={3: 5, 7: 9})


@pytest.mark.parametrize("name", ["taste", "taste-online", "bias", "blend", "itfa"])
def test_a_guests_predictions_are_near_what_they_would_be_if_stored(name):
    ratings, items = palate.simulate(20_000, seed=2)
    rec = palate.Recommender(name, items).fit(ratings)
    history = {found.item: 1 + n % 2 for n, found in enumerate(rec.recommend(by="popular", n=12))}
    listed = rec.recommend(history=history)
    for n, (item, rating) in enumerate(history.items()):
        rec.rate("ann", item, rating, at=1.74e9 + n * 1e6)
    stored = [rec.predict("ann", found.item).rating for found in listed]
    assert [found.rating for found in listed] == pytest.approx(stored, abs=0.45)


def test_many_lists_equal_the_single_ones(any_rec):
    any_rec.rate("ann", "3", 5, at=LATER)
    users = ["2", "nobody", "ann", "2"]
    frame = any_rec.recommend_many(users, 3, offset=1, at=LATER)
    assert frame.rows() == [
        (user, rank, *found)
        for user in users
        for rank, found in enumerate(any_rec.recommend(user, 3, offset=1, at=LATER), 2)
    ]


def test_many_predictions_equal_the_single_ones_in_the_callers_kind_of_frame(any_rec):
    pairs = [("1", "5"), ("nobody", "5"), ("1", "nothing"), ("nobody", "nothing")] * 800
    expected = [(*pair, *any_rec.predict(*pair, LATER)) for pair in pairs]
    assert any_rec.predict_many(pairs, LATER).rows() == expected
    assert [row[-1] for row in expected[:4]] == ["both", "item", "user", "neither"]
    frame = any_rec.predict_many(pd.DataFrame({"userId": [1], "movieId": [5]}), LATER)
    assert isinstance(frame, pd.DataFrame)
    assert frame["rating"].tolist() == [expected[0][2]]


def test_asking_changes_nothing(any_rec):
    before = saved_bytes(any_rec)
    behaviour(any_rec)
    any_rec.similar("unknown")
    any_rec.explain("nobody", "nothing")
    any_rec.recommend_many(["nobody"])
    assert saved_bytes(any_rec) == before


def test_an_empty_recommender_answers_everything():
    rec = palate.Recommender()
    assert (rec.predict("a", "x").rating, rec.predict("a", "x").basis) == (3, "neither")
    assert rec.recommend("a") == rec.similar("x") == rec.timeline("a") == rec.search("x") == []
    assert rec.recommend_many().is_empty()
    assert rec.predict_many([]).is_empty()
    assert len(rec.refit().fit([]).learn([])) == 0


@pytest.mark.parametrize(
    "kind", [pd.DataFrame, pl.DataFrame, pa.table, lambda x: pa.array(x["item"])]
)
def test_items_to_allow_may_come_in_any_frame(rec, kind):
    assert set(ids(rec.recommend(among=kind({"item": ["7", "9"]})))) == {"7", "9"}


def test_predictions_line_up_with_a_shuffled_pandas_frame(rec):
    pairs = pd.DataFrame({"user": ["1", "2", "3"], "item": ["4", "5", "6"]}, index=[2, 0, 1])
    pairs["guess"] = rec.predict_many(pairs, LATER)["rating"]
    assert all(rec.predict(user, item, LATER).rating == guess for user, item, guess in pairs.values)


def test_an_item_that_nobody_has_picked_is_not_called_trending(rec):
    rec.update_items([{"item": "new", "genres": "Opera"}])
    assert [found.because for found in rec.recommend("1", genres="Opera")] == [
        "nobody has tried it yet"
    ]
