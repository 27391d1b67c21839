"""The filter, beside the textbook's equations on dense matrices."""

import copy

import numpy as np
import pytest
from scipy.linalg import block_diag

import palate
from palate.models import resolve
from palate.models.predictor import Predictor
from palate.models.taste import belief, forecast, visits
from palate.models.taste.echo import IMAGINED_MATCHES
from palate.models.taste.filter import CERTAINTY_UNIT, LIKING_VARIANCE, OVERALL_DRIFT
from palate.models.taste.simd import unpacked
from palate.models.taste.state import FACTORS, LEVEL, MOOD, PARTY
from tests.streams import as_given, predictor_of, random_rows, stream

NOW = 2e9


def fade(gap):
    return visits.MOOD_KEPT / (1 + np.sqrt(gap / visits.MOOD_SECONDS))


@pytest.fixture
def predictor():
    """It knows a crowd, and Ann, who has rated items 1 to 3 in the last few minutes."""
    predictor = predictor_of("taste-online")
    stream(predictor, random_rows(600, users=60, items=8))
    stream(
        predictor, [("ann", "1", 5, NOW - 300), ("ann", "2", 4, NOW - 200), ("ann", "3", 4.5, NOW)]
    )
    return predictor


def rows_of(predictor, user, item):
    state = predictor.state
    return state.users[predictor.users.indices[user]], state.items[predictor.items.indices[item]]


def joint_belief(predictor, user, item, genres):
    """The mean and covariance of (user, item, overall level, genres' levels, user's likings)."""
    (x, y), overall = rows_of(predictor, user, item), predictor.state.overall[0]
    genres = [predictor.genres.indices[genre] for genre in genres]
    shared = predictor.state.genres[genres]
    mean = np.r_[x["mean"], y["mean"], overall["level"], shared["level"], x["liking"][genres]]
    variances = np.r_[
        overall["level_variance"],
        1 / (1 / forecast.GENRE_VARIANCE + shared["certainty"]),
        1 / (1 / LIKING_VARIANCE + CERTAINTY_UNIT * x["liking_certainty"][genres]),
    ]
    return mean, block_diag(
        unpacked(x["covariance"]), unpacked(y["covariance"]), np.diag(variances)
    )


def guess(predictor, user, item, time):
    return predictor.guess_all(predictor.look_up(as_given([(user, item, 3, time)])))["rating"][0]


def test_a_step_agrees_with_a_dense_kalman_update(predictor):
    pair, gap, rating = ("ann", "7", ["Drama", "Action"]), 90.0, 1.5
    z, p = joint_belief(predictor, *pair)
    overall, (user, item) = predictor.state.overall[0], rows_of(predictor, "ann", "7")
    observed = (rating - overall["centre"]) / overall["spread"]
    noise = overall["noise"] * (1 + user["excess_noise"]) * (1 + item["excess_noise"])

    f = np.eye(len(z))
    f[MOOD, MOOD] = fade(gap)
    drift = np.r_[belief.LEVEL_DRIFT, 0, [belief.FACTOR_DRIFT] * FACTORS]
    q = np.diag(np.r_[drift, drift, np.zeros(5)])
    q[MOOD, MOOD] = visits.MOOD_VARIANCE * (1 - fade(gap) ** 2)
    z, p = f @ z, f @ p @ f.T + q
    x, y = z[2:16], z[18:32]
    h = np.r_[1, 1, y, 1, 0, x, 1, [2**-0.5] * 4]
    gain = p @ h / (h @ p @ h + noise)
    z, p = z + gain * (observed - (h @ z - x @ y)), p - np.outer(gain, h @ p)
    p[32, 32] += OVERALL_DRIFT

    stream(predictor, [("ann", "7", rating, NOW + gap)])
    mean, covariance = joint_belief(predictor, *pair)
    kept = block_diag(np.ones((16, 16)), np.ones((16, 16)), np.eye(5))
    assert mean == pytest.approx(z, abs=1e-6)
    assert covariance[:-2] == pytest.approx((p * kept)[:-2], abs=1e-7)
    assert covariance[-2:] == pytest.approx((p * kept)[-2:], abs=5e-6)  # Likings are rounded.


def test_smoothed_moods_agree_with_a_dense_gaussian_process(predictor):
    ann = predictor.users.indices["ann"]
    stream(predictor, [("ann", "4", 1, NOW + 5000), ("ann", "5", 2, NOW + 5010)])
    predictor.model.rebuild_user(predictor.state, predictor.history, ann)
    traces = predictor.state.traces[predictor.learned - 5 : predictor.learned]

    log_fades = np.cumsum(np.log(fade(np.array([0, 100, 200, 5000, 10]))))
    prior = visits.MOOD_VARIANCE * np.exp(-np.abs(log_fades[:, None] - log_fades))
    excess = [rows_of(predictor, "ann", item)[1]["excess_noise"] for item in "12345"]
    noise = np.diag(predictor.state.overall["noise"] * (1 + np.array(excess)))
    expected = prior @ np.linalg.solve(prior + noise, traces["mood"] + traces["error"])
    assert np.ptp(expected) > 0.05
    assert traces["mood"] == pytest.approx(expected, abs=1e-6)


def test_a_late_rating_moves_the_level_and_leaves_the_mood(predictor):
    before = rows_of(predictor, "ann", "7")[0].copy()
    stream(predictor, [("ann", "7", 0.5, NOW - 250)])
    after = rows_of(predictor, "ann", "7")[0]
    assert after["mean"][LEVEL] < before["mean"][LEVEL]
    assert (after["mean"][MOOD], after["time"]) == (before["mean"][MOOD], NOW)


@pytest.mark.parametrize("name", ["taste", "taste-online"])
def test_a_corrected_rating_gives_nearly_what_the_right_one_would_have(name):
    ratings, items = palate.simulate(20_000)
    first, second, third = ratings.item_ids[:3]
    wrong = Predictor(resolve(name), ratings.scale, items)
    list(wrong.fit(wrong.admit(ratings)))
    stream(wrong, [("ann", first, 4, NOW)])
    right, corrected = copy.deepcopy(wrong), copy.deepcopy(wrong)
    stream(wrong, [("ann", second, 1, NOW + 10)])
    stream(right, [("ann", second, 5, NOW + 10)])
    stream(corrected, [("ann", second, 1, NOW + 10), ("ann", second, 5, NOW + 11)])
    for asked in ("ann", third, NOW + 20), ("?", second, NOW + 1e6):
        low, goal, reached = (guess(each, *asked) for each in (wrong, right, corrected))
        assert abs(reached - goal) < 0.3 * (goal - low)


def test_changing_a_rating_back_and_forth_adds_no_certainty(predictor):
    before, expected = (
        joint_belief(predictor, "ann", "3", ["Drama"])[1],
        guess(predictor, "ann", "4", NOW),
    )
    stream(predictor, [("ann", "3", rating, NOW) for rating in [1, 4.5] * 2000])
    assert np.array_equal(joint_belief(predictor, "ann", "3", ["Drama"])[1], before)
    assert guess(predictor, "ann", "4", NOW) == pytest.approx(expected, abs=0.1)


def test_a_prediction_in_the_past_has_the_mood_of_its_own_visit(predictor):
    stream(predictor, [("ann", item, 0.5, NOW + 1e8) for item in "456"])
    ann, item = predictor.users.indices["ann"], predictor.items.indices["8"]
    then, now = (
        predictor.model.parts(predictor.state, predictor.history, ann, item, time)[
            "mood of the visit"
        ]
        for time in (NOW - 100, NOW + 1e8)
    )
    assert now < 0 < then


def test_an_error_in_the_past_echoes_on_like_items_only(predictor):
    state, indices = predictor.state, predictor.items.indices
    for item, sign in ("1", 1), ("2", -1), ("3", -1), ("7", 1), ("8", -1):
        state.items["mean"][indices[item], 2:] = 0.1 * sign
    before = [guess(predictor, "ann", item, NOW - 100) for item in "78"]
    state.traces["error"][predictor.learned - 3] += 1  # Ann's of item 1.
    rise = np.subtract([guess(predictor, "ann", item, NOW - 100) for item in "78"], before)
    assert rise == pytest.approx([state.overall["spread"][0] / (1 + IMAGINED_MATCHES), 0], abs=1e-4)


def test_a_user_or_an_item_takes_at_most_a_kibibyte():
    assert PARTY.itemsize <= 1024  # The history, the ids and the ranker need the rest of 1.5 kB.
