"""Scoring models honestly: protocols, metrics, and the papers' experiments."""

from palate.evaluation.comparison import evaluate
from palate.evaluation.error_results import Result
from palate.evaluation.list_results import ListResult
from palate.evaluation.results import Evaluation

__all__ = ["Evaluation", "ListResult", "Result", "evaluate"]
