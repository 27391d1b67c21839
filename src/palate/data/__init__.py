"""Ratings and catalogues: what they are, and where they come from."""

from palate.data.catalog import Catalog
from palate.data.item_reader import find_items, mismatch_note, read_items
from palate.data.pair_reader import read_pairs, read_predictions
from palate.data.personal_reader import Personal, read_history
from palate.data.rating_reader import read_ratings
from palate.data.ratings import Ratings
from palate.data.reading import Reading
from palate.data.scale import Scale
from palate.data.titles import Titles
from palate.data.values.ids import as_id
from palate.data.values.times import as_time

__all__ = [
    "Catalog",
    "Personal",
    "Ratings",
    "Reading",
    "Scale",
    "Titles",
    "as_id",
    "as_time",
    "find_items",
    "mismatch_note",
    "read_history",
    "read_items",
    "read_pairs",
    "read_predictions",
    "read_ratings",
]
