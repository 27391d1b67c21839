"""The TimeFly algorithm and its improved form."""

from palate.models.timefly.model import Itfa, TimeFly

__all__ = ["Itfa", "TimeFly"]
