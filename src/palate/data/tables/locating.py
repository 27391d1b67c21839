"""Finds the file that a path, a folder, a zip or a data set's name stands for."""

# Unlike pathlib, os.path answers for any text, even one that is too long to be a path.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113, PTH123

import io
import os
import re
import sys
import zipfile
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple, TypeAlias, TypeGuard

from palate.data import movielens
from palate.data.tables.unpacking import (
    ZIP,
    File,
    check_size,
    is_workbook,
    read_stream,
    readable,
    unpacked,
)
from palate.data.wording import listed
from palate.errors import InputError

Kind: TypeAlias = Literal["ratings", "items", "links", "watched"]
Location: TypeAlias = str | os.PathLike[str] | bytes | File

_TABLE = r"\.(csv|tsv|dat|txt|jsonl?|ndjson|parquet|xlsx?)(\.gz)?"
USUAL_FILES: dict[Kind, str] = {
    "ratings": rf"u\.data|ratings?{_TABLE}",
    "items": rf"u\.item|(items?|movies?|products){_TABLE}",
    "links": rf"links?{_TABLE}",
    "watched": r"watched\.csv",
}
MOVIELENS_FILES = r"u\.data|ratings\.dat|u\w\.(base|test)|r\w\.(train|test)"
_NOT_DATA = r"(readme|licen[cs]e).*|\..*|~\$.*"


class Entry(NamedTuple):
    """A file on disk or in memory, or a member of the zip that it is."""

    holder: Path | File
    member: str | None = None

    @property
    def name(self) -> str:
        whole = self.holder.name if isinstance(self.holder, File) else str(self.holder)
        return f"{whole}/{self.member}" if self.member else whole

    def is_called(self, pattern: str) -> bool:
        return bool(
            re.fullmatch(pattern, PurePosixPath(self.member or self.holder.name).name.lower())
        )

    def read(self) -> File:
        with readable(self.name):
            if self.member:
                with self._archive() as archive, archive.open(self.member) as stream:
                    sizes = archive.getinfo(self.member)
                    check_size(self.name, sizes.file_size, sizes.compress_size)
                    return read_stream(self.name, stream, sizes.file_size)
            if isinstance(self.holder, File):
                return unpacked(self.holder)
            with self.holder.open("rb") as stream:
                return read_stream(self.name, stream, self.holder.stat().st_size)

    def contents(self) -> list["Entry"] | None:
        """The files in a folder or a zip, or None for any other file."""
        with readable(self.name):
            if isinstance(self.holder, File):
                magic = self.holder.data[: len(ZIP)]
            elif self.holder.is_dir():
                return [Entry(file) for file in sorted(self.holder.iterdir()) if file.is_file()]
            else:
                with self.holder.open("rb") as stream:
                    magic = stream.read(len(ZIP))
            if magic != ZIP:
                return None
            with self._archive() as archive:
                members = sorted(name for name in archive.namelist() if not name.endswith("/"))
                return None if is_workbook(archive) else [Entry(self.holder, m) for m in members]

    def _archive(self) -> zipfile.ZipFile:
        holder = self.holder
        return zipfile.ZipFile(io.BytesIO(holder.data) if isinstance(holder, File) else holder)


def is_location(source: object) -> TypeGuard[Location]:
    return isinstance(source, str | os.PathLike | bytes | File)


def locate(source: Location, kind: Kind) -> File:
    """The file of this kind that the source is or holds."""
    entry = _resolve(source)
    entries = entry.contents()
    if entries is None:
        return entry.read()
    others = "|".join([_NOT_DATA, *(names for key, names in USUAL_FILES.items() if key != kind)])
    tables = [each for each in entries if not each.is_called(others)]
    found = _called(tables, USUAL_FILES[kind]) or _called(tables, f".*{_TABLE}") or tables
    if not found:
        raise InputError(f"{entry.name} holds no file of {kind}. Give the path of one.")
    if len(found) > 1:
        names = listed(each.member or each.holder.name for each in found)
        raise InputError(f"In {entry.name}, the {kind} could be any of {names}. Give one file.")
    return found[0].read()


def beside(source: object, kind: Kind) -> File | None:
    """The file of this kind that belongs with a folder, a zip or a file with a usual name."""
    if not is_location(source) or _is_stream(source):
        return None
    entry = _resolve(source)
    entries = entry.contents()
    usual = "|".join([*USUAL_FILES.values(), MOVIELENS_FILES])
    if entries is None and isinstance(entry.holder, Path) and entry.is_called(usual):
        entries = Entry(entry.holder.parent).contents()
    found = _called(entries or [], USUAL_FILES[kind])
    return found[0].read() if found else None


def _called(entries: list[Entry], pattern: str) -> list[Entry]:
    """The entries with such a name that lie least deep."""
    depths = [(each.name.count("/"), each) for each in entries if each.is_called(pattern)]
    least = min((depth for depth, _ in depths), default=0)
    return [each for depth, each in depths if depth == least]


def _is_stream(source: Location) -> bool:
    """Whether the source is standard input or a pipe, which can be read only once."""
    if isinstance(source, bytes | File):
        return False
    return source == "-" or (
        os.path.exists(source) and not (os.path.isfile(source) or os.path.isdir(source))
    )


def _resolve(source: Location) -> Entry:
    if isinstance(source, bytes | File):
        return Entry(source if isinstance(source, File) else File("The file", source))
    name = os.path.expanduser(source)
    if source == "-":
        with readable("Standard input"):
            return Entry(read_stream("Standard input", sys.stdin.buffer, None))
    if _is_stream(source):
        with readable(name), open(name, "rb") as stream:
            return Entry(read_stream(name, stream, None))
    if os.path.exists(name):
        return Entry(Path(name))
    if name.lower() in movielens.CHECKSUMS:
        return Entry(movielens.download(name.lower()))
    names = f", or one of {', '.join(movielens.CHECKSUMS)}" if name.startswith("ml") else ""
    raise InputError(f'There is no file or folder "{name[:300]}". Give the path of one{names}.')
