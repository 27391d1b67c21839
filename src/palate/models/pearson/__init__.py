"""The neighbourhood methods that Oh and Choi compare their own with."""

from palate.models.pearson.model import Pearson, PearsonPlain

__all__ = ["Pearson", "PearsonPlain"]
