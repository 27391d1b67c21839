"""Palate's own model: a Kalman filter, a small network on top of it, and refits now and then.

Read `steps.py` first, which joins the parts. It calls `forecast.py` and `filter.py` for the Kalman
filter, and `signals.py` and `head.py` for the network. `refit/` and `replay.py` look back over all
ratings, and `echo.py` serves predictions for the past. `docs/taste.md` explains the whole.
"""

from palate.models.taste.model import Taste, TasteOnline

__all__ = ["Taste", "TasteOnline"]
