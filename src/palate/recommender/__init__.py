"""The object that users hold: a history, a model and a ranker, behind text ids."""

from palate.recommender.files import editing, load
from palate.recommender.recommender import Recommender
from palate.recommender.results import Cycle, Explanation, Prediction, Recommendation

__all__ = ["Cycle", "Explanation", "Prediction", "Recommendation", "Recommender", "editing", "load"]
