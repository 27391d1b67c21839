"""A caller's wishes for a list, checked and turned into indices."""

from collections.abc import Iterable
from typing import Any

import narwhals as nw
import numpy as np

from palate.compiled import Indices
from palate.errors import InputError
from palate.history import STRANGER, Ids
from palate.ranking.filters import Filters
from palate.ranking.scan import ORDERS
from palate.recommender.engine import Engine

UNFILTERED = Filters()


def checked_count(value: int, name: str, most: int) -> int:
    """A length or an offset, cut down to `most` so that a huge one costs nothing."""
    if (type(value) is int or isinstance(value, np.integer)) and value >= 0:
        return int(min(value, most))
    raise InputError(f"{name} is a whole number, 0 or more, not {value!r}.")


def order_of(by: str) -> int:
    if by not in ORDERS:
        raise InputError(f"Lists are ordered by {', '.join(ORDERS)}, and not by {by!r}.")
    return ORDERS.index(by)


def filters_of(engine: Engine, genres: Any, among: Any, exclude: Any) -> Filters:
    if genres is None and among is None and exclude is None:
        return UNFILTERED
    predictor, flags, allowed = engine.predictor, UNFILTERED.genres, UNFILTERED.among
    if wanted := list(several(genres, "genre")):
        flags, allowed = engine.shelf.genre_index(predictor).select(wanted)
    if among is not None:
        allowed = np.insert(_sorted(predictor.items, among), 0, STRANGER)
    return Filters(allowed, _sorted(predictor.items, exclude), flags)


def several(values: Any, column: str = "item") -> Iterable[Any]:
    """None as no values, a single value as one, and a frame as its named or only column."""
    if values is None:
        return ()
    if isinstance(values, list | tuple | set):
        return values
    if isinstance(values, str | bytes):
        return [values]
    frame = nw.from_native(values, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        if column not in frame.columns and len(frame.columns) != 1:
            raise InputError(f'Give a list, or a frame with a column called "{column}".')
        return frame[column if column in frame.columns else frame.columns[0]].to_list()
    plain = values.to_pylist() if hasattr(values, "to_pylist") else values
    return plain if isinstance(plain, Iterable) else [plain]


def _sorted(ids: Ids, names: Any) -> Indices:
    found = {*map(ids.find, several(names))}
    return np.array(sorted(found - {STRANGER}), np.int32)
