"""A caller's wishes for a list, checked and turned into indices."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from palate.compiled import Indices
from palate.errors import InputError
from palate.history import STRANGER, Ids
from palate.models.predictor import Predictor
from palate.ranking.filters import NO_ITEMS, Filters
from palate.ranking.lists import ORDERS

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


def filters_of(predictor: Predictor, genres: Any, among: Any, exclude: Any) -> Filters:
    if genres is None and among is None and exclude is None:
        return UNFILTERED
    wanted = {str(genre).strip().casefold() for genre in several(genres)}
    names = predictor.genres.names if wanted else ()
    allowed = NO_ITEMS if among is None else _sorted(predictor.items, among)
    if among is not None and not len(allowed):
        allowed = np.array([STRANGER], np.int32)
    return Filters(
        among=allowed,
        exclude=_sorted(predictor.items, exclude),
        # One more flag than there are genres, so that a filter is never empty for want of them.
        genres=np.array(
            [str(name).casefold() in wanted for name in names] + [False] * bool(wanted), bool
        ),
    )


def several(values: Any) -> Iterable[Any]:
    """None as no values, and a single value as one: a text is never taken letter by letter."""
    if values is None:
        return ()
    return (
        values if isinstance(values, Iterable) and not isinstance(values, str | bytes) else [values]
    )


def _sorted(ids: Ids, names: Any) -> Indices:
    found = {*map(ids.find, several(names))}
    return np.array(sorted(found - {STRANGER}), np.int32)
