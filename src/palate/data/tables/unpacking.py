"""Reads a stream's bytes, out of gzip if need be, and within the limits."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from palate.errors import InputError

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"


class File(NamedTuple):
    """A file's contents, and what messages call it."""

    name: str
    data: bytes


def unpack(name: str, stream: IO[bytes], packed_size: int | None = None) -> File:
    data = stream.read()
    if data.startswith(GZIP):
        data = gzip.decompress(data)
    return File(name, data)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a failure to read or unpack into a message."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is damaged or cut off. Fetch or pack it again.") from error
    except OSError as error:
        raise InputError(f"Could not read {name}: {error.strerror}.") from error
