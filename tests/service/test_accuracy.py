import numpy as np
import pytest

from palate.service.accuracy import MOST_POINTS, Accuracy


def test_the_curve_stays_short_and_even_however_the_errors_are_grouped():
    errors, accuracy = np.random.default_rng(0).normal(size=5000), Accuracy()
    for part in np.split(errors, [0, 1, 2, 1000, 1001, 4321]):
        accuracy.add(part.tolist())
    assert MOST_POINTS // 2 <= len(accuracy.curve) < MOST_POINTS
    assert set(np.diff([0, *(point.n for point in accuracy.curve)])) == {64}
    assert accuracy.score().n == 5000
    for point in (*accuracy.curve, accuracy.score()):
        first = errors[: point.n]
        assert (point.mae, point.rmse) == pytest.approx(
            (abs(first).mean(), (first**2).mean() ** 0.5)
        )
