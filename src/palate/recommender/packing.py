"""A recommender as a JSON header and blobs of bytes, for a file, a pickle or a broadcast.

Every array is kept as bytes, less the zeros at its end. The header gives its type and shape.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from palate.compiled import aligned_zeros
from palate.data import Catalog, Scale
from palate.errors import InputError
from palate.history import Ids
from palate.models import MODELS
from palate.recommender.engine import Engine
from palate.recommender.erasures import Erasures
from palate.recommender.shelf import Shelf

ID_KINDS = ("users", "items", "genres")
SCAN = 1 << 20  # Bytes of an array that are searched or read in one go.

Bytes = NDArray[np.uint8]
NO_BYTES: Bytes = np.zeros(0, np.uint8)


class Contents(NamedTuple):
    """A recommender, ready to be written down."""

    header: str
    blobs: dict[str, Bytes]


def pack(engine: Engine, erasures: Erasures, extra: Mapping[str, Any]) -> Contents:
    """The blobs are views of the live arrays, so write or copy them before anything changes."""
    predictor, arrays = engine.predictor, dict(_leaves(_state_of(engine)))
    blobs = {name: _trimmed(array) for name, array in arrays.items() if ".scratch" not in name}
    for kind in ID_KINDS:
        names = pl.Series(getattr(predictor, kind).names, dtype=pl.String)
        blobs[f"ids.{kind}"] = _frame_bytes(names.to_frame("id"))
    blobs["catalog"] = _frame_bytes(engine.shelf.catalog.frame)
    blobs["erasures"] = np.frombuffer(json.dumps(asdict(erasures)).encode(), np.uint8)
    header = {
        "model": predictor.model.name,
        "parameters": asdict(predictor.model),
        "scale": engine.scale,
        "stale": engine.stale,
        "arrays": {name: [array.dtype.descr, array.shape] for name, array in arrays.items()},
        **extra,
    }
    return Contents(json.dumps(header, default=lambda number: number.item()), blobs)


def unpack(contents: Contents) -> tuple[Engine, Erasures, dict[str, Any]]:
    header, blobs = json.loads(contents.header), contents.blobs
    catalog = Catalog(pl.read_ipc_stream(_whole(blobs["catalog"])))
    if header["model"] not in MODELS:
        raise InputError(f"The file holds a model that this Palate lacks: {header['model']}.")
    model = MODELS[header["model"]](**header["parameters"])
    # Only the layout of this engine's arrays is used, so one item with genres is catalogue enough.
    sample = Catalog(catalog.frame.filter(pl.col("genres").list.len() > 0).head(1))
    engine = Engine(model, Scale.stated(header["scale"]), sample)

    def restored(name: str, blank: NDArray[Any]) -> NDArray[Any]:
        kind, shape = header["arrays"][name]
        if json.dumps(kind) != json.dumps(blank.dtype.descr) or len(shape) != blank.ndim:
            raise ValueError(f"{name} has another layout")
        array, stored = aligned_zeros(tuple(shape), blank.dtype), blobs.pop(name, NO_BYTES)
        for piece in pieces(stored):
            _bytes_of(array)[piece] = stored[piece]
        return array

    predictor = engine.predictor
    predictor.state, predictor.history, engine.seen, engine.ranker = _rebuilt(
        _state_of(engine), restored
    )
    for kind in ID_KINDS:
        setattr(
            predictor, kind, Ids(pl.read_ipc_stream(_whole(blobs[f"ids.{kind}"]))["id"].to_list())
        )
    engine.shelf = Shelf()
    engine.shelf.stock(catalog, predictor.items.find_all(catalog.frame["item"]))
    engine.stale = header["stale"]
    return engine, erasures_of(blobs["erasures"]), header


def pieces(blob: Bytes) -> list[slice]:
    """Reading a file holds the GIL, so all of a blob at once would stall a server."""
    return [slice(start, min(start + SCAN, len(blob))) for start in range(0, len(blob), SCAN)]


def erasures_of(blob: Bytes) -> Erasures:
    return Erasures(**json.loads(_whole(blob)))


def _whole(blob: Bytes) -> bytes:
    return b"".join(blob[piece].data for piece in pieces(blob))


class _State(NamedTuple):
    model: Any
    rated: Any
    seen: Any
    ranker: Any


def _state_of(engine: Engine) -> _State:
    return _State(engine.predictor.state, engine.predictor.history, engine.seen, engine.ranker)


def _leaves(tree: Any, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays in nested named tuples. Plain numbers come from the model's parameters."""
    for field, value in tree._asdict().items():
        if isinstance(value, tuple):
            yield from _leaves(value, f"{prefix}{field}.")
        elif isinstance(value, np.ndarray):
            yield prefix + field, value


def _rebuilt(tree: Any, restored: Any, name: str = "") -> Any:
    if isinstance(tree, np.ndarray):
        return restored(name[1:], tree)
    if isinstance(tree, tuple):
        fields = tree._asdict().items()  # type: ignore[attr-defined]
        return type(tree)(
            *(_rebuilt(value, restored, f"{name}.{field}") for field, value in fields)
        )
    return tree


def _bytes_of(array: NDArray[Any]) -> Bytes:
    return array.reshape(-1).view(np.uint8)


def _trimmed(array: NDArray[Any]) -> Bytes:
    raw = _bytes_of(array)
    while len(raw) and not raw[-SCAN:].any():
        raw = raw[:-SCAN]
    return raw[: len(raw) - (raw[-SCAN:][::-1] != 0).argmax()] if len(raw) else raw


def _frame_bytes(frame: pl.DataFrame) -> Bytes:
    # The oldest layout copies each text out, where the newest shares buffers that hold others too.
    stream = frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest())
    return np.frombuffer(stream.getvalue(), np.uint8)
