"""Ids, and who rated what and when: kept once, for every model to read."""

from palate.history.entries import History
from palate.history.ids import STRANGER, Ids

__all__ = ["STRANGER", "History", "Ids"]
