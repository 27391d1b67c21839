"""The model file: safetensors, with a JSON header and a checksum. It holds no code."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from palate.data.output import check_writable, replacing
from palate.errors import InputError
from palate.recommender.engine import Engine
from palate.recommender.erasures import Erasures
from palate.recommender.packing import Contents, erasures_of, pieces, unpack

FORMAT, VERSION = "palate", 1
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".jsonl", ".parquet", ".xlsx", ".zip")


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
            blobs: Any = {name: _Stored(file.get_slice(name)) for name in file.offset_keys()}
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
                return erasures_of(file.get_tensor("erasures"))
    return Erasures()


class _Stored:
    """A blob that is still in its file. Read in pieces, it is never held twice."""

    def __init__(self, tensor: Any) -> None:
        if tensor.get_dtype() != "U8":
            raise ValueError("a blob is not bytes")
        self._tensor, (self._size,), self.dtype = tensor, tensor.get_shape(), np.dtype(np.uint8)

    def __len__(self) -> int:
        return int(self._size)

    def __getitem__(self, piece: slice) -> Any:
        return self._tensor[piece]


def _checksum(contents: Contents) -> str:
    checksum = zlib.crc32(contents.header.encode())
    for name, blob in sorted(contents.blobs.items()):
        checksum = zlib.crc32(f"{name}:{blob.dtype}".encode(), checksum)
        for piece in pieces(blob):
            checksum = zlib.crc32(blob[piece].data, checksum)
    return f"{checksum:08x}"
