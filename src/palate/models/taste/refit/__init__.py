"""Variational Bayes over all ratings, under priors that are learned from who rated what."""

from palate.models.taste.refit.rounds import refit

__all__ = ["refit"]
