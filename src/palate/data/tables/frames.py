"""Tables that are already in memory: frames, and rows of Python values."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import polars as pl

from palate.data.names import ranks
from palate.data.tables.header import known_header
from palate.data.tables.table import Table, numbered, parsing
from palate.data.values.ids import UNUSABLE, id_text
from palate.errors import InputError

_NO_NAME = ("", "column_")


def read_memory(source: Any, named: Collection[str]) -> Table:
    """The table in a frame, a mapping of columns, an array, or rows of tuples or dicts."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return _table("frame", source.columns, source.get_columns())
    if type(source).__module__.partition(".")[0] == "pandas" and hasattr(source, "columns"):
        return _from_pandas(source)
    if hasattr(source, "__arrow_c_stream__"):
        with parsing("The data", None):
            return read_memory(pl.DataFrame(source), named)
    if isinstance(source, Mapping):
        return _from_columns(source)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _table("rows", None, list(map(_series, source.T)))
    if isinstance(source, np.ndarray) and source.dtype.names:
        return _from_columns({name: source[name] for name in source.dtype.names})
    if isinstance(source, Iterable):
        return _from_rows(list(source), named)
    raise InputError(f"Cannot read a {type(source).__name__}. Give a path, a frame or rows.")


def _from_pandas(frame: Any) -> Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    columns: list[pl.Series] = []
    for position in range(frame.shape[1]):
        column = frame.iloc[:, position]
        try:
            columns.append(pl.Series(column))
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            columns.append(_series(column.astype(object).where(column.notna(), None).tolist()))
    return _table("frame", list(frame.columns), columns)


def _from_columns(columns: Mapping[Any, Any]) -> Table:
    lists = all(np.iterable(values) and not isinstance(values, str) for values in columns.values())
    if not lists or len(set(map(len, columns.values()))) > 1:
        raise InputError("A dict must hold columns of one length. Put a single row in a list.")
    return _table("frame", list(columns), list(map(_series, columns.values())))


def _from_rows(rows: list[Any], named: Collection[str]) -> Table:
    kinds = set(map(type, rows))
    if rows and all(issubclass(kind, Mapping) for kind in kinds):
        keys = list(dict.fromkeys(chain.from_iterable(rows)))
        return _table("rows", keys, [_series([row.get(key) for row in rows]) for key in keys])
    if any(
        issubclass(kind, str | bytes) or not issubclass(kind, Sequence | np.ndarray)
        for kind in kinds
    ):
        raise InputError(
            "Each row must be a tuple, such as (user, item, rating), or else each a dict."
        )
    header = getattr(rows[0], "_fields", None) if rows else None
    first = list(map(str, rows[0])) if rows else []
    could_be_pair = len(first) == 2 and "user" in ranks(first[0])
    if not could_be_pair and known_header([first], named) is not None:
        header, *rows = rows
    columns = list(map(_series, zip_longest(*rows)))
    return _table("rows", header and [*header, *[""] * len(columns)][: len(columns)], columns)


def _series(values: Any) -> pl.Series:
    """A column of values, as text if they are of mixed types."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        return pl.Series(values)
    values = list(values)
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {int}, {float}, {bool}, {date}):
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            return pl.Series(values)
    return pl.Series(list(map(_text, values)), dtype=pl.String)


def _text(value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, date | np.datetime64):
        return str(value)
    if isinstance(value, list | tuple | set | np.ndarray):
        names = [each.get("name") if isinstance(each, dict) else each for each in value]
        texts = sorted(map(str, names)) if isinstance(value, set) else list(map(str, names))
        value = json.dumps(texts, ensure_ascii=False)
    text = id_text(value)
    return (f"{UNUSABLE}{value}" if text is None else text).encode(errors="replace").decode()


def _table(form: str, names: Sequence[object] | None, columns: list[pl.Series]) -> Table:
    header = list(map(str, names or []))
    unnamed = all(name.rstrip("0123456789") in _NO_NAME for name in header)
    columns = [_series(each) if each.dtype == pl.Object else each for each in columns]
    cells = pl.LazyFrame(dict(zip(numbered(len(columns)), columns, strict=True)))
    return Table.of(cells, None if unnamed else header, name="The data", form=form, from_file=False)
