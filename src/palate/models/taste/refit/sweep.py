"""Half a sweep of variational Bayes: each row's best belief, with its partners held still.

    precision = Σ⁻¹ + Σ w E[h hᵀ]        mean = precision⁻¹ (Σ⁻¹ prior mean + Σ w h t)

The sums run over the row's ratings. h is the slope that the partner gives, t is the rating less the
partner's level, and w is one over the noise. Evidence gathered from separate ratings adds up.
"""

import math
from typing import NamedTuple

from palate.compiled import Table, kernel, record, step
from palate.models.taste.belief import lanes, slope
from palate.models.taste.refit.links import Links
from palate.models.taste.simd import (
    LANES,
    Symmetric,
    diagonal,
    filled,
    load,
    square,
    store,
    with_lane,
)
from palate.models.taste.state import LEVEL, MATRIX, VECTOR, Singles

EVIDENCE = record(precision=MATRIX, information=VECTOR)


class Beliefs(NamedTuple):
    """What partners need to know of each other. A covariance's diagonal serves as well as all."""

    means: Singles
    variances: Singles
    weights: Singles  # A rating's w is the product of its user's and its item's.

    def rows(self, part: slice) -> "Beliefs":
        return Beliefs(self.means[part], self.variances[part], self.weights[part])


@kernel
def gather(links: Links, partners: Beliefs, evidence: Table) -> None:
    """Add up what each row's ratings say about it."""
    for row in range(len(evidence)):
        information = doubt = filled(0.0)
        precision = diagonal(doubt)
        for link in range(links.starts[row], links.starts[row + 1]):
            partner = links.partners[link]
            mean, weight = load(partners.means[partner]), partners.weights[partner]
            h, target = slope(mean, 0.0), links.values[link] - partners.means[partner, LEVEL]
            precision += square(h * math.sqrt(weight))
            information += h * weight * target
            doubt += load(partners.variances[partner]) * weight
        store(evidence[row].precision, precision + diagonal(lanes(0.0, 0.0, doubt)))
        store(evidence[row].information, information)


@kernel
def solve(evidence: Table, prior: Table, prior_means: Singles, beliefs: Beliefs) -> None:
    """Set the beliefs, and leave each one's covariance in place of its evidence's precision."""
    for row in range(len(evidence)):
        precision, weight = load(prior[0].precision), beliefs.weights[row]
        covariance = _inverse(precision + load(evidence[row].precision) * weight)
        information = load(prior_means[row]) @ precision + load(evidence[row].information) * weight
        store(beliefs.means[row], information @ covariance)
        store(evidence[row].precision, covariance)
        store(beliefs.variances[row], load(evidence[row].precision[0]))


@step
def _inverse(matrix: Symmetric) -> Symmetric:
    """By symmetric Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    for k in range(LANES):
        chosen = with_lane(filled(0.0), k, 1.0)
        column = chosen @ matrix
        pivot = with_lane(column, k, -1.0) * (1.0 / math.sqrt(column[k]))
        matrix = matrix * square(1.0 - chosen) - square(pivot)
    return matrix * -1.0
