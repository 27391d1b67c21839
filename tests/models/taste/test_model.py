"""What both taste models do with awkward ratings, all of them simulated."""

import dataclasses

import numpy as np
import polars as pl
import pytest

import palate
from palate.data import Scale
from palate.models import resolve
from palate.models.predictor import Predictor
from tests.streams import as_given

DAY, YEAR = 86_400, 31_557_600
RATINGS, ITEMS = palate.simulate(40_000, seed=3)
END = RATINGS.times.max()
both_models = pytest.mark.parametrize("name", ["taste", "taste-online"])


def run(name, ratings, items=ITEMS):
    """A predictor that has learned the ratings, and the guess that it made before each."""
    predictor = Predictor(resolve(name), ratings.scale, items)
    return predictor, carry_on(predictor, ratings)


def carry_on(predictor, ratings):
    learned = predictor.learn(predictor.admit(ratings), guess=True)
    return np.concatenate([part.guesses for part in learned])


def part_of(ratings, rows):
    columns = {name: getattr(ratings, name)[rows] for name in ("users", "items", "values", "times")}
    return dataclasses.replace(ratings, **columns)


def rmse(guesses, ratings):
    return np.sqrt(np.mean((guesses["rating"] - ratings.values) ** 2))


def coverage(guesses, ratings):
    return np.mean((guesses["low"] <= ratings.values) & (ratings.values <= guesses["high"]))


def guess(predictor, user, item, time=END):
    return predictor.guess_all(predictor.look_up(as_given([(user, item, 3, time)])))[0]


def busiest(ids, codes):
    return ids[int(np.bincount(codes).argmax())]


REGULAR, HIT = busiest(RATINGS.user_ids, RATINGS.users), busiest(RATINGS.item_ids, RATINGS.items)


@both_models
@pytest.mark.parametrize("scale", [Scale(0, 10), Scale(0, 100), Scale(-10, 10), Scale(0, 1e-3)])
def test_another_scale_gives_the_same_predictions_in_its_units(name, scale):
    unit = (scale.high - scale.low) / 4
    values = scale.low + unit * (RATINGS.values - 1)
    _, stars = run(name, RATINGS)
    _, other = run(name, dataclasses.replace(RATINGS, values=values, scale=scale))
    assert np.abs(1 + (other["rating"] - scale.low) / unit - stars["rating"]).mean() < 0.005


def thumbs():
    return dataclasses.replace(RATINGS, values=1.0 * (RATINGS.values >= 4), scale=Scale(0, 1))


def narrow_band():
    return dataclasses.replace(RATINGS, values=70 + 4 * RATINGS.values, scale=Scale(0, 100))


def dates_only():
    return dataclasses.replace(RATINGS, times=RATINGS.times // DAY * DAY)


def untimed():
    return dataclasses.replace(RATINGS, times=RATINGS.times * np.nan)


def partly_timed():
    timed = np.arange(len(RATINGS.times)) % 3 > 0
    return dataclasses.replace(RATINGS, times=np.where(timed, RATINGS.times, np.nan))


def before_1970():
    return dataclasses.replace(RATINGS, times=RATINGS.times - 2 * END)


@both_models
@pytest.mark.parametrize("items", [ITEMS, None], ids=["genres", "no genres"])
@pytest.mark.parametrize(
    "kind", [thumbs, narrow_band, dates_only, untimed, partly_timed, before_1970]
)
def test_it_beats_biases_and_keeps_its_coverage_on_other_kinds_of_data(name, items, kind):
    ratings = kind()
    _, guesses = run(name, ratings, items)
    assert rmse(guesses, ratings) < rmse(run("bias", ratings)[1], ratings)
    assert 0.77 <= coverage(guesses, ratings) <= 0.83
    assert np.all((guesses["low"] <= guesses["rating"]) & (guesses["rating"] <= guesses["high"]))


@both_models
def test_ratings_that_arrive_in_any_order_are_still_learned(name):
    shuffled = part_of(RATINGS, np.random.default_rng(0).permutation(len(RATINGS.values)))
    assert rmse(run(name, shuffled)[1], shuffled) < rmse(run("bias", shuffled)[1], shuffled)


@both_models
def test_the_range_is_wider_where_less_is_known(name):
    predictor, _ = run(name, dataclasses.replace(RATINGS, scale=Scale(-5, 10)))
    pairs = [(REGULAR, HIT), (REGULAR, "?"), ("?", HIT), ("?", "?")]
    both, user, item, neither = (
        g["high"] - g["low"] for g in (guess(predictor, *pair) for pair in pairs)
    )
    assert both < min(user, item) < neither


@both_models
def test_an_unknown_id_is_predicted_like_one_that_has_yet_to_rate(name):
    predictor, _ = run(name, RATINGS)
    pairs = [("new", HIT), (REGULAR, "new"), ("new", "new")]
    unknown = [guess(predictor, *pair) for pair in pairs]
    predictor.admit(as_given([("new", "new", 3, END)]))
    assert [guess(predictor, *pair) for pair in pairs] == unknown


@both_models
def test_an_unrated_item_is_predicted_from_its_genres(name):
    rng = np.random.default_rng(0)
    genres = {"item": range(202), "genres": ["Good", "Bad"] * 101}
    users, items = np.divmod(rng.permutation(300 * 200)[:8000], 200)
    values = np.where(items % 2, 2, 4) + rng.integers(-1, 2, len(items))
    rows = list(zip(users, items, values, range(len(items)), strict=True))
    predictor, _ = run(name, as_given(rows), palate.read_items(pl.DataFrame(genres)))
    assert guess(predictor, "?", "200")["rating"] == pytest.approx(4, abs=0.3)
    assert guess(predictor, "?", "201")["rating"] == pytest.approx(2, abs=0.3)


@both_models
def test_thousands_of_categories_cost_users_no_memory_and_little_accuracy(name):
    rng, ids = np.random.default_rng(0), ITEMS.frame["item"]
    categories = [[f"c{number}" for number in rng.choice(5000, 8, replace=False)] for _ in ids]
    catalog = palate.read_items(pl.DataFrame({"item": ids, "genres": categories}))
    (tagged, guesses), (plain, plain_guesses) = (
        run(name, RATINGS, catalog),
        run(name, RATINGS, None),
    )
    assert len(tagged.genres) > 4000
    assert tagged.state.users.nbytes == plain.state.users.nbytes
    assert rmse(guesses, RATINGS) < rmse(plain_guesses, RATINGS) + 0.02


@both_models
def test_an_account_with_100000_identical_ratings_does_others_little_harm(name):
    earlier, later = part_of(RATINGS, slice(30_000)), part_of(RATINGS, slice(30_000, None))
    items = [*RATINGS.item_ids, *(f"spam {number}" for number in range(100_000))][:100_000]
    flooded, _ = run(name, earlier)
    flood = carry_on(flooded, as_given([("bot", item, 5, earlier.times[-1]) for item in items]))
    guesses = carry_on(flooded, later)
    assert flood["rating"][-1000:] == pytest.approx(5, abs=0.1)
    assert rmse(guesses, later) < rmse(run(name, RATINGS)[1][30_000:], later) + 0.03
    assert 0.75 <= coverage(guesses, later) <= 0.85


@both_models
def test_after_years_the_mood_is_gone_and_the_taste_remains(name):
    predictor, _ = run(name, RATINGS)
    carry_on(predictor, as_given([("grump", item, 1, END) for item in RATINGS.item_ids[:20]]))
    user, item = predictor.users.indices["grump"], predictor.items.indices[HIT]
    now, then = (
        predictor.model.parts(predictor.state, predictor.history, user, item, time)
        for time in (END, END + 20 * YEAR)
    )
    assert now["mood of the visit"] < -0.1
    assert then["mood of the visit"] == pytest.approx(0, abs=0.01)
    assert then["this user"] == now["this user"] < -0.5
    later = [guess(predictor, who, HIT, END + 20 * YEAR)["rating"] for who in ("grump", "?")]
    assert later[0] < later[1] - 0.5


@both_models
def test_the_named_parts_leave_little_to_the_rest(name):
    predictor, _ = run(name, RATINGS)
    pairs = predictor.look_up(part_of(RATINGS, slice(None, None, 100)))
    pairs = pairs._replace(times=np.full(len(pairs.times), END + DAY))
    sums = [
        sum(
            predictor.model.parts(
                predictor.state, predictor.history, int(user), int(item), time
            ).values()
        )
        for user, item, _, time in zip(*pairs, strict=True)
    ]
    assert np.std(predictor.guess_all(pairs)["rating"] - sums) < 0.25 * np.std(sums)


def test_the_basis_says_what_was_known():
    rec = palate.Recommender(items=ITEMS).fit(RATINGS)
    pairs = [(REGULAR, HIT), (REGULAR, "?"), ("?", HIT), ("?", "?")]
    assert [rec.predict(*pair).basis for pair in pairs] == ["both", "user", "item", "neither"]


def test_a_forgotten_user_leaves_a_blank_row():
    rec = palate.Recommender(items=ITEMS).fit(RATINGS)
    predictor = rec._engine.predictor
    user = predictor.users.indices[REGULAR]
    rec.predict(REGULAR, HIT)
    rec.forget(REGULAR)
    assert not any(predictor.state.users[user].tobytes())
    assert not any(predictor.state.scratch.tobytes())
