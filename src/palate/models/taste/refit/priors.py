"""What to expect of a user or an item before reading its ratings, from the company that it keeps.

    prior mean = overall mean + Σ partners' pulls / √partners + Σ genres' pulls / √genres

What someone chose to rate says much about their taste, as in SVD++, and so do an item's raters
about the item. The pulls are the coefficients of a ridge regression of the beliefs on those links.
"""

from typing import NamedTuple

import numpy as np

from palate.compiled import Table, kernel
from palate.models.taste.refit.links import Links, new_vectors
from palate.models.taste.simd import diagonal, filled, load, square, store
from palate.models.taste.state import MATRIX, Singles

STEPS = 2  # Of conjugate gradients in one sweep. The next sweep carries on from them.
TINY = 1e-20  # Added to divisors, for a lane that is already solved.


class Feature(NamedTuple):
    """Some columns of the regression: row r holds `scale[r]` in each column that it links to."""

    links: Links
    back: Links  # The same, transposed.
    scale: Singles
    ridge: float
    pulls: Singles  # One for each column, to start from.


class Regression:
    """All lanes are regressed at once, and each has step lengths of its own."""

    def __init__(self, features: list[Feature], counts: Singles) -> None:
        self.features = features
        sizes = [len(feature.pulls) for feature in features]
        self._cuts = np.cumsum(sizes)[:-1]
        self._pulls = np.concatenate([f.pulls for f in features], out=new_vectors(sum(sizes)))
        self._ridge = np.repeat(np.array([f.ridge for f in features], np.float32), sizes)[:, None]
        # A belief with few ratings follows its prior, so moving the prior closes only part of the
        # gap between them. Allowing for that converges faster, and with at least a half it must.
        self._closing = counts / (counts + 1)
        ones = new_vectors(len(counts)) + self._closing
        squares = [feature.back.sums(feature.scale**2 * ones) for feature in features]
        self._curvature = np.concatenate(squares) + self._ridge
        self.means = self._forward(self._pulls)

    @property
    def pulls(self) -> list[Singles]:
        """The coefficients of each feature."""
        return np.split(self._pulls, self._cuts)

    def fit(self, beliefs: Singles) -> None:
        """Move `means` toward the beliefs, by preconditioned conjugate gradients."""
        gradient = self._backward(beliefs - self.means) - self._ridge * self._pulls
        direction, previous = new_vectors(len(gradient)), np.ones(1, np.float32)
        for left in reversed(range(STEPS)):
            scaled = gradient / self._curvature
            size = _dots(gradient, scaled)
            direction *= size / previous
            direction += scaled
            change = self._forward(direction)
            closed, penalty = self._closing * change, self._ridge * direction
            length = size / (_dots(change, closed) + _dots(direction, penalty))
            self._pulls += length * direction
            self.means += length * change
            if left:
                gradient -= length * (self._backward(closed) + penalty)
                previous = size

    def scatter(self, beliefs: Singles) -> Singles:
        """Σ d dᵀ over the beliefs' deviations from their priors, with the ridge's penalty."""
        total = np.zeros(1, [("sum", *MATRIX)])
        _add_outer_products(beliefs - self.means, total)
        _add_outer_products(np.sqrt(self._ridge) * self._pulls, total)
        scatter: Singles = total["sum"][0]
        return scatter

    def _forward(self, pulls: Singles) -> Singles:
        rows = new_vectors(len(self._closing))
        for feature, part in zip(self.features, np.split(pulls, self._cuts), strict=True):
            feature.links.add_sums(part, feature.scale, rows)
        return rows

    def _backward(self, rows: Singles) -> Singles:
        scaled = new_vectors(len(rows))
        return np.concatenate(
            [f.back.sums(np.multiply(f.scale, rows, out=scaled)) for f in self.features]
        )


def _dots(left: Singles, right: Singles) -> Singles:
    dots: Singles = np.einsum("ij,ij->j", left, right) + TINY
    return dots


@kernel
def _add_outer_products(rows: Singles, total: Table) -> None:
    """In place of BLAS, whose sums may depend on its threads."""
    products = diagonal(filled(0.0))
    for row in range(len(rows)):
        products += square(load(rows[row]))
    store(total[0].sum, load(total[0].sum) + products)
