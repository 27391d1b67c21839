"""JSON Lines, and JSON documents that hold an array of rows."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from palate.data.names import ranks
from palate.data.tables.frames import read_memory
from palate.data.tables.table import POLARS_ERRORS, SAMPLE_ROWS, Table, cell, check_width, numbered
from palate.data.tables.unpacking import File, check_lines
from palate.errors import InputError

SAMPLE_BYTES = 1 << 21
OPTIONAL_ROLES = {"title", "genres", "available", "imdb", "year"}
BROKEN = "\0broken"
"""The key of the object that stands in for a line that is not one."""

_COMMENTS = rb"(?:\s*+(?:#|//)[^\n]*\n){0,9}\s*+"
_JSON = re.compile(_COMMENTS + rb'(\{\s*["}]|\[\s*(\[|\]|\{\s*["}]))')
_LINES = re.compile(_COMMENTS + rb"\{[^\n]*+\n\s*+\{")
_ARRAY = re.compile(rb'\s*(\{\s*"[^"]*"\s*:\s*)?(?=\[\s*\{)')


@dataclass(kw_only=True)
class JsonLines(Table):
    """Every cell is text, and a list or an object stays JSON."""

    data: bytes
    mended: bool = False

    flaw = "the line is not a complete JSON object"

    def flawed(self) -> pl.Expr:
        return cell(self.width).is_not_null()

    def mend(self) -> bool:
        if self.mended:
            return False
        line = pl.col("line")
        whole = line.str.json_path_match("$").str.starts_with("{")
        lines = self._lines().select(
            pl.when(whole).then(line).otherwise(pl.lit(json.dumps({BROKEN: 1})))
        )
        data = lines.to_series().str.join("\n").cast(pl.Binary).item()
        self.cells, self.mended = _scan(data, list(self.header or [])), True
        return True

    def place(self, row: int) -> str:
        return f"line {self._lines()['number'][row]}"

    def _lines(self) -> pl.DataFrame:
        lines = pl.read_lines(self.data, row_index_name="number", row_index_offset=1)
        return lines.filter(pl.col("line").str.contains(r"\S"))


def is_json(file: File) -> bool:
    return bool(_JSON.match(file.data))


def read_json(file: File, named: Collection[str], *, sparse: bool) -> Table:
    """The table in UTF-8 JSON. If `sparse`, a key that the first rows lack may come later."""
    name, data = file
    kinds = _kinds(data[:SAMPLE_BYTES].decode(errors="replace")) if _LINES.match(data) else {}
    if kinds:
        check_lines(file)
        keys = [*kinds, *(_later_keys(data, kinds) if sparse else [])]
        check_width(name, len(keys))
        cells = _scan(data, keys)
        return JsonLines(
            name=name, form="JSON Lines", cells=cells, width=len(keys), header=keys, data=data
        )
    if array := _ARRAY.match(data):
        rows = data[array.end() : data.rfind(b"}") if array[1] else None]
        kinds = _kinds(rows[:SAMPLE_BYTES].decode(errors="replace"))
        kinds |= dict.fromkeys(_later_keys(rows, kinds) if sparse else [], pl.String())
        with suppress(*POLARS_ERRORS):
            frame = pl.read_json(rows, schema=kinds)
            if frame.width:
                return Table.of(frame.lazy(), frame.columns, name=name, form="JSON")
    return replace(read_memory(_rows_of(file), named), name=name, form="JSON", from_file=True)


def _scan(data: bytes, keys: list[str]) -> pl.LazyFrame:
    schema = dict.fromkeys([*keys, BROKEN], pl.String)
    return pl.scan_ndjson(data, schema=schema).rename(
        dict(zip(schema, numbered(len(schema)), strict=True))
    )


def _kinds(opening: str) -> dict[str, pl.DataType]:
    """The keys of the first objects, each as text, a list of texts, or an object left unread."""
    kinds: dict[str, pl.DataType] = {}
    decoder, position = json.JSONDecoder(), 0
    for _ in range(SAMPLE_ROWS):
        if (position := opening.find("{", position)) < 0:
            break
        try:
            row, position = decoder.raw_decode(opening, position)
        except (ValueError, RecursionError):
            position = opening.find("\n", position)
            continue
        for key, value in row.items():
            if isinstance(value, list | dict):
                kinds[key] = pl.List(pl.String) if isinstance(value, list) else pl.Struct({})
            kinds.setdefault(key, pl.String())
    return {key: kind for key, kind in kinds.items() if key.isprintable()}


def _later_keys(data: bytes, first: Collection[str]) -> list[str]:
    """Keys that name a catalogue's optional columns, and that the first rows lack."""
    keys = pl.Series([data]).cast(pl.String).str.extract_all(r'"[\w ]{1,30}"\s*:').explode()
    names = keys.drop_nulls().unique().str.extract(r"[\w ]+", 0).unique().sort()
    wanted = OPTIONAL_ROLES - {role for key in first for role in ranks(key)}
    return [name for name in names if wanted & ranks(name).keys()]


def _rows_of(file: File) -> Any:
    """The rows or columns in a document that is no plain array of objects."""
    try:
        document = json.loads(file.data)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file.name}, line {error.lineno}: the JSON is broken or cut off at column "
            f"{error.colno}. Fix it."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} is not a table. Give an object for each row.") from error
    if isinstance(document, list):
        return document
    arrays = [
        value
        for value in document.values()
        if value and isinstance(value, list) and isinstance(value[0], dict)
    ]
    if len(arrays) == 1:
        return arrays[0]
    if all(isinstance(value, dict) for value in document.values()):  # As pandas writes a frame.
        return {key: list(column.values()) for key, column in document.items()}
    return document if all(isinstance(value, list) for value in document.values()) else [document]
