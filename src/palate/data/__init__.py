"""Ratings and catalogues: what they are, and where they come from."""

from palate.data.catalog import Catalog
from palate.data.ratings import Ratings
from palate.data.scale import Scale

__all__ = ["Catalog", "Ratings", "Scale"]
