"""Scoring models honestly: protocols, metrics, and the papers' experiments."""

from palate.evaluation.comparison import evaluate
from palate.evaluation.results import Evaluation, Result

__all__ = ["Evaluation", "Result", "evaluate"]
