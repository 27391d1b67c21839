"""The model file: safetensors, with a JSON header and a checksum. It holds no code.

Every array is stored as bytes, less the zeros at its end. The header gives its type and shape.
"""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from palate.compiled import aligned_zeros
from palate.data import Catalog, Scale
from palate.data.output import check_writable, replacing
from palate.errors import InputError
from palate.history import Ids
from palate.models import MODELS
from palate.recommender.engine import Engine
from palate.recommender.erasures import Erasures
from palate.recommender.shelf import Shelf

FORMAT, VERSION = "palate", 1
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".jsonl", ".parquet", ".xlsx", ".zip")
ID_KINDS = ("users", "items", "genres")
SCAN = 1 << 20  # Bytes of an array that are searched or read in one go.

Bytes = NDArray[np.uint8]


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
    catalog = Catalog(pl.read_ipc_stream(blobs["catalog"].tobytes()))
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
        array, stored = aligned_zeros(tuple(shape), blank.dtype), blobs.pop(name, ())
        _bytes_of(array)[: len(stored)] = stored
        return array

    predictor = engine.predictor
    predictor.state, predictor.history, engine.seen, engine.ranker = _rebuilt(
        _state_of(engine), restored
    )
    for kind in ID_KINDS:
        setattr(
            predictor, kind, Ids(pl.read_ipc_stream(blobs[f"ids.{kind}"].tobytes())["id"].to_list())
        )
    engine.shelf = Shelf()
    engine.shelf.stock(catalog, predictor.items.find_all(catalog.frame["item"]))
    engine.stale = header["stale"]
    return engine, _erasures(blobs["erasures"]), header


def check_replaceable(path: Path) -> None:
    """Refuse, before any work, to put a model in place of a table such as the ratings."""
    check_writable(path)
    if path.is_file() and path.suffix.lower() in TABLE_SUFFIXES:
        raise InputError(f"{path} exists, and is not a model. Name another, such as shop.palate.")


@contextmanager
def turn_at(path: str | os.PathLike[str]) -> Iterator[None]:
    """Wait until no other process is editing the file. The lock is a small file beside it."""
    target = Path(path).resolve()
    check_writable(Path(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def write(contents: Contents, path: str | os.PathLike[str]) -> None:
    metadata = {"format": FORMAT, "version": str(VERSION), "header": contents.header}
    with replacing(path) as draft:
        try:
            save_file(contents.blobs, draft, {**metadata, "checksum": _checksum(contents)})
        except SafetensorError as error:
            raise OSError(error) from error


def read(path: str | os.PathLike[str]) -> tuple[Engine, Erasures, dict[str, Any]]:
    """Load a file, of which nothing is used until all of it has passed the checksum."""
    if not Path(path).is_file():
        raise InputError(f"There is no model file {path}. Make one with: palate fit DATA -o MODEL")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise InputError(f"{path} is a safetensors file, but not a Palate model.")
            if int(metadata["version"]) > VERSION:
                raise InputError(
                    f"{path} has format version {metadata['version']}, and this Palate reads up "
                    f"to {VERSION}. Upgrade Palate."
                )
            blobs = {name: _in_pieces(file.get_slice(name)) for name in file.offset_keys()}
            contents = Contents(metadata["header"], blobs)
        if (metadata["checksum"], metadata["version"]) != (_checksum(contents), str(VERSION)):
            raise ValueError("the checksum is wrong")
        return unpack(contents)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    except (SafetensorError, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{path} is not a whole Palate model: it is cut off, damaged or another kind of file. "
            "Restore it from a copy, or fit it again."
        ) from error


def erasures_in(path: str | os.PathLike[str]) -> Erasures:
    """The erasures of the model at `path`, or none if no model can be read there."""
    with suppress(SafetensorError, OSError, TypeError, ValueError):
        if Path(path).is_file():
            with safe_open(path, "numpy") as file:
                return _erasures(file.get_tensor("erasures"))
    return Erasures()


def _in_pieces(stored: Any) -> Bytes:
    """A stored blob. Reading holds the GIL, so all of it at once would stall a server."""
    blob = np.empty(stored.get_shape(), np.uint8)
    for start in range(0, len(blob), SCAN):
        piece = slice(start, min(start + SCAN, len(blob)))
        blob[piece] = stored[piece]
    return blob


def _erasures(blob: Bytes) -> Erasures:
    return Erasures(**json.loads(blob.tobytes()))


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


def _checksum(contents: Contents) -> str:
    checksum = zlib.crc32(contents.header.encode())
    for name, blob in sorted(contents.blobs.items()):
        checksum = zlib.crc32(blob.data, zlib.crc32(f"{name}:{blob.dtype}".encode(), checksum))
    return f"{checksum:08x}"
