"""Palate's own model: a Kalman filter, a small network on top, and refits now and then."""

from palate.models.taste.model import Taste, TasteOnline

__all__ = ["Taste", "TasteOnline"]
