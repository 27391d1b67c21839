"""Reads a stream's bytes, unpacked, and within the limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from palate.data.limits import MAX_FILE_BYTES, MAX_LINE_BYTES, MAX_PACKING, SMALL_FILE_BYTES
from palate.errors import InputError

ZIP = b"PK\x03\x04"
UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_MAY_BE_ONE_LINE = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]{0,99}[\[{]|PK|PAR1|\x1f\x8b")


class File(NamedTuple):
    """A file's contents, and what messages call it."""

    name: str
    data: bytes


def read_stream(name: str, stream: IO[bytes], size: int | None) -> File:
    """Everything in a stream of this size, if that is known."""
    check_size(name, size or 0)
    if size is not None and size <= SMALL_FILE_BYTES:
        return unpacked(File(name, stream.read(size)))
    return unpacked(File(name, _gather(name, stream, lambda: None)))


def unpacked(file: File) -> File:
    """The file out of gzip, bzip2 or xz, or else as it is."""
    for magic, unpacker in UNPACKERS.items():
        if file.data.startswith(magic):
            packed = io.BytesIO(file.data)
            with readable(file.name), unpacker(packed) as stream:
                return File(file.name, _gather(file.name, stream, packed.tell))
    return file


def check_size(name: str, size: int, packed_size: int | None = None) -> None:
    if packed_size is not None and size > max(SMALL_FILE_BYTES, MAX_PACKING * packed_size):
        raise InputError(
            f"{name} unpacks to over {MAX_PACKING} times its size, which is the limit. If it is "
            "what you meant, unpack it first."
        )
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} holds over {MAX_FILE_BYTES / 1e9:g} GB, which is the limit. Save it as "
            "Parquet, or read it in parts."
        )


def check_lines(file: File) -> None:
    """Refuse a line that is too long. Each step jumps to the last line end within the limit."""
    name, data = file
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            raise _long_line(name, data.count(b"\n", 0, start) + 1)
        start = end + 1


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turn a failure to read or unpack into a message."""
    damaged = InputError(f"{name} is damaged or cut off. Fetch or pack it again.")
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"{name} does not fit in memory. Read it in parts.") from error
    except RuntimeError as error:
        raise InputError(f"{name} has a password or an unusual packing. Unpack it.") from error
    except (EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise damaged from error
    except OSError as error:
        unread = InputError(f"{name} cannot be read: {error.strerror}.")
        raise (unread if error.filename else damaged) from error


def _gather(name: str, stream: IO[bytes], packed_size: Callable[[], int | None]) -> bytes:
    """Read a piece at a time, so that a stream past a limit is never held in full."""
    gathered, has_lines = io.BytesIO(), None
    while piece := stream.read(MAX_LINE_BYTES + 1):
        if has_lines is None:
            has_lines = not _MAY_BE_ONE_LINE.match(piece)
        if has_lines and len(piece) > MAX_LINE_BYTES and b"\n" not in piece and b"\r" not in piece:
            raise _long_line(name, gathered.getvalue().count(b"\n") + 1)
        gathered.write(piece)
        check_size(name, gathered.tell(), packed_size())
    return gathered.getvalue()


def _long_line(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the line is longer than {MAX_LINE_BYTES / 1e6:g} MB, which is the "
        "limit. Check that this is the right file."
    )
