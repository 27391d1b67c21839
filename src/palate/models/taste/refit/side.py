"""The users, or the items, while a refit works on them: their beliefs and their prior."""

import numpy as np

from palate.compiled import Floats, Indices, Table, aligned_zeros
from palate.models.taste.forecast import PULL_DAMPING
from palate.models.taste.refit.links import Links, in_parts, new_vectors
from palate.models.taste.refit.priors import Feature, Regression
from palate.models.taste.refit.sweep import EVIDENCE, Beliefs, gather, solve
from palate.models.taste.simd import packed, unpacked
from palate.models.taste.state import FIRST_FACTOR, MOOD, Singles

PARTNER_RIDGE = 1.0  # The company that one keeps explains about as much as it leaves unexplained.
IMAGINED_ROWS = 15.0  # They hold the prior's covariance near its first value until data outweighs.
IMAGINED_FACTORS = 0.15  # Their factors' variance: generous, so that a weak factor can still grow.
ROW_COST = 60  # Solving for one row takes as long as gathering this many ratings.
JOB = 100_000  # Ratings' worth of work for one thread at a time: its evidence stays in cache.


class Side:
    """Only the `rows` of the table that have ratings take part, numbered from 0."""

    def __init__(
        self, table: Table, rows: Indices, links: Links, prior: Table, features: list[Feature]
    ) -> None:
        self.table, self.rows, self.links, self.prior = table, rows, links, prior
        weights = 1 / (1 + table["excess_noise"][rows])
        self.beliefs = Beliefs(new_vectors(len(rows)), new_vectors(len(rows)), weights)
        self.beliefs.means[:] = table["mean"][rows]
        self.beliefs.means[:, MOOD] = 0
        self.beliefs.variances[:] = table["covariance"][rows, 0]

        everyone = Links.blank(np.ones(len(rows), np.int64))
        back, ones = everyone.transposed(np.array([len(rows)])), np.ones((len(rows), 1), np.float32)
        overall = Feature(everyone, back, ones, 1.0, prior["mean"])
        self.regression = Regression([overall, *features], links.counts.astype(np.float32)[:, None])
        self.costs = links.starts + ROW_COST * np.arange(len(rows) + 1)

    def sweep(self, partners: Beliefs, overshoot: float, *, keep: bool = False) -> None:
        """Move each belief to its best and a share beyond. `keep` saves the covariances."""

        def solve_part(part: slice) -> Singles:
            evidence, beliefs = self.evidence(part, partners), self.beliefs.rows(part)
            before = beliefs.means.copy()
            solve(evidence, self.prior, self.regression.means[part], beliefs)
            beliefs.means[:] += overshoot * (beliefs.means - before)
            if keep:
                self.table["covariance"][self.rows[part]] = evidence["precision"]
            covariance_sum: Singles = evidence["precision"].sum(axis=0)
            return covariance_sum

        self.covariance_sum = sum(in_parts(solve_part, self.costs, JOB))

    def learn_prior(self, first_variances: Floats) -> None:
        """Fit the prior's means and its covariance to the beliefs (a step of empirical Bayes)."""
        self.regression.fit(self.beliefs.means)
        learn_covariance(self.prior, self.scatter(), len(self.rows), first_variances)
        self.prior["mean"] = self.regression.pulls[0]

    def evidence(self, part: slice, partners: Beliefs) -> Table:
        """What their ratings say about some of the rows. On Spark, the shards have added it up."""
        evidence = aligned_zeros((part.stop - part.start,), EVIDENCE)
        gather(self.links.rows(part), partners, evidence)
        return evidence

    def scatter(self) -> Singles:
        """Σ E[d dᵀ] over the beliefs' deviations from their priors."""
        scatter: Singles = self.regression.scatter(self.beliefs.means) + self.covariance_sum
        return scatter

    def average(self, values: Singles) -> Floats:
        """The mean over all ratings of a vector for each row."""
        average: Floats = np.average(values, axis=0, weights=self.links.counts)
        return average


def learn_covariance(prior: Table, scatter: Singles, rows: int, first_variances: Floats) -> None:
    """Set the prior's covariance from the scatter of that many beliefs."""
    imagined = np.diag(first_variances)
    np.fill_diagonal(imagined[FIRST_FACTOR:, FIRST_FACTOR:], IMAGINED_FACTORS)
    seen = unpacked(scatter)
    covariance = (seen + IMAGINED_ROWS * imagined) / (rows + IMAGINED_ROWS)
    covariance[MOOD] = covariance[:, MOOD] = imagined[MOOD]  # A refit does not see moods.
    prior["covariance"] = packed(covariance)
    prior["precision"] = packed(np.linalg.inv(covariance))


def partner_feature(links: Links, back: Links, pulls: Singles) -> Feature:
    scale = (links.counts[:, None] + PULL_DAMPING) ** -0.5
    return Feature(links, back, scale.astype(np.float32), PARTNER_RIDGE, pulls)
