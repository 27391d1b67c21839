"""The refit's steps beside plain NumPy, and what a whole refit promises."""

import numba
import numpy as np
import polars as pl
import pytest

import palate
from palate.models import Taste
from palate.models.predictor import Predictor
from palate.models.taste.refit.links import Links
from palate.models.taste.refit.priors import Feature, Regression
from palate.models.taste.refit.sweep import EVIDENCE, Beliefs, gather, solve
from palate.models.taste.simd import packed
from palate.models.taste.state import PRIOR

ROWS, PARTNERS = 30, 40


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def singles(values):
    return np.ascontiguousarray(values, np.float32)


def links_of(linked, values):
    links = Links.blank(linked.sum(axis=1))
    links.partners[:], links.values[:] = np.nonzero(linked)[1], values[linked]
    return links


def random_beliefs(rng, count):
    means, variances = rng.normal(0, 0.3, (count, 16)), rng.uniform(0, 0.1, (count, 16))
    return Beliefs(singles(means), singles(variances), singles(rng.uniform(0.5, 2, count)))


def evidence_from(links, partners):
    evidence = np.zeros(ROWS, EVIDENCE)
    gather(links, partners, evidence)
    return evidence


def test_half_a_sweep_agrees_with_numpy(rng):
    linked, ratings = rng.random((ROWS, PARTNERS)) < 0.3, rng.normal(size=(ROWS, PARTNERS))
    partners, beliefs = random_beliefs(rng, PARTNERS), random_beliefs(rng, ROWS)
    prior, prior_means = np.zeros(1, PRIOR), singles(rng.normal(0, 0.2, (ROWS, 16)))
    precision = np.linalg.inv(np.cov(rng.normal(0, 0.3, (16, 50))))
    prior["precision"] = packed(precision)
    evidence = evidence_from(links_of(linked, ratings), partners)
    solve(evidence, prior, prior_means, beliefs)

    h = np.c_[np.ones(PARTNERS), np.zeros(PARTNERS), partners.means[:, 2:]]
    doubts = np.c_[np.zeros((PARTNERS, 2)), partners.variances[:, 2:]]
    for row in range(ROWS):
        w = linked[row] * partners.weights * beliefs.weights[row]
        covariance = np.linalg.inv(precision + h.T * w @ h + np.diag(w @ doubts))
        information = precision @ prior_means[row] + h.T * w @ (ratings[row] - partners.means[:, 0])
        assert beliefs.means[row] == pytest.approx(covariance @ information, abs=1e-5)
        assert beliefs.variances[row] == pytest.approx(covariance.diagonal(), abs=1e-6)
        assert evidence["precision"][row] == pytest.approx(packed(covariance), abs=1e-6)


def test_evidence_from_separate_ratings_adds_up(rng):
    linked, half = rng.random((2, ROWS, PARTNERS)) < 0.5
    ratings, partners = rng.normal(size=linked.shape), random_beliefs(rng, PARTNERS)
    whole, one, other = (
        evidence_from(links_of(part, ratings), partners).view(np.float32)
        for part in (linked, linked & half, linked & ~half)
    )
    assert one + other == pytest.approx(whole, abs=1e-4)


def test_the_priors_converge_to_the_ridge_regression(rng):
    linked, ridge = rng.random((ROWS, PARTNERS)) < 0.3, 1.5
    links, scale = links_of(linked, np.zeros(linked.shape)), rng.uniform(0.2, 0.5, (ROWS, 1))
    start = singles(np.zeros((PARTNERS, 16)))
    feature = Feature(links, links.transposed(linked.sum(axis=0)), singles(scale), ridge, start)
    regression = Regression([feature], singles(links.counts[:, None]))
    beliefs = singles(rng.normal(size=(ROWS, 16)))
    for _ in range(40):
        regression.fit(beliefs)

    x = linked * scale
    pulls = np.linalg.solve(x.T @ x + ridge * np.eye(PARTNERS), x.T @ beliefs)
    deviations = beliefs - x @ pulls
    assert regression.pulls[0] == pytest.approx(pulls, abs=1e-4)
    assert regression.means == pytest.approx(x @ pulls, abs=1e-4)
    scatter = deviations.T @ deviations + ridge * pulls.T @ pulls
    assert regression.scatter(beliefs) == pytest.approx(packed(scatter), abs=1e-3)


def test_the_count_of_threads_changes_no_bit(monkeypatch):
    ratings, items = palate.simulate(400_000)  # Enough for every step to be cut into parts.

    def state_with(threads):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        predictor = Predictor(Taste(), ratings.scale, items)
        list(predictor.fit(predictor.admit(ratings)))
        return [array.tobytes() for array in predictor.state]

    assert state_with(1) == state_with(5)


def test_refits_fall_due_at_5000_ratings_and_then_at_each_quarter_more():
    ratings, items = palate.simulate(10_000)
    predictor = Predictor(Taste(), ratings.scale, items)
    stops = [learned.stop for learned in predictor.learn(predictor.admit(ratings))]
    assert stops == [5000, 6250, 7813, 9767, 10_000]


def test_what_a_newcomer_chose_to_rate_says_what_they_will_like(rng):
    """Two crowds keep to their own films, and dislike the few of the other's that they try."""
    users, items = np.divmod(np.arange(400 * 100), 100)
    own = users % 2 == items % 2
    ratings = pl.DataFrame(
        {
            "user": users,
            "item": items,
            "rating": np.where(own, 4, 2) + rng.integers(-1, 2, len(own)),
        }
    ).filter(rng.random(len(own)) < np.where(own, 0.5, 0.1))
    rec = palate.Recommender().fit(ratings.sample(fraction=1.0, shuffle=True, seed=0))
    for item in 0, 2, 4, 6, 8, 10:
        rec.rate("newcomer", item, 3)
    own, other = (rec.explain("newcomer", item).parts["similar tastes"] for item in (20, 21))
    assert own > 0.2 > -0.1 > other
