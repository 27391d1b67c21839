"""Finds the file that a path, a folder, a zip or a data set's name stands for."""

import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Literal, TypeAlias

from palate.data import movielens
from palate.data.tables.unpacking import File, is_workbook, readable, unpack
from palate.data.wording import listed
from palate.errors import InputError

Kind: TypeAlias = Literal["ratings", "items", "links"]
Location: TypeAlias = str | os.PathLike[str]

_TABLE = r"\.(csv|tsv|dat|txt|jsonl?|ndjson|parquet|xlsx?)(\.gz)?"
USUAL_FILES: dict[Kind, str] = {
    "ratings": rf"u\.data|ratings?{_TABLE}",
    "items": rf"u\.item|(items?|movies?|products){_TABLE}",
    "links": rf"links?{_TABLE}",
}
MOVIELENS_FILES = r"u\.data|ratings\.dat|u\w\.(base|test)|r\w\.(train|test)"
_NOT_DATA = r"(readme|licen[cs]e).*|\..*|~\$.*"


@dataclass(frozen=True)
class Entry:
    """A file on disk, or the member of a zip that is."""

    path: Path
    member: str | None = None

    @property
    def filename(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    def read(self) -> File:
        name = f"{self.path}/{self.member}" if self.member else str(self.path)
        with readable(name), self._opened() as stream:
            return unpack(name, stream, self.path.stat().st_size if self.member else None)

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        if self.member is None:
            with self.path.open("rb") as stream:
                yield stream
        else:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as stream:
                yield stream


def locate(source: Location, kind: Kind) -> File:
    """The file of this kind that the source is or holds."""
    if source == "-":
        with readable("standard input"):
            return unpack("standard input", sys.stdin.buffer)
    path = _resolve(source)
    entries = _contents(path)
    return (Entry(path) if entries is None else choose(entries, kind, str(path))).read()


def beside(source: Location, kind: Kind) -> File | None:
    """The file of this kind that belongs with a folder, a zip or a file with a usual name."""
    if source == "-":
        return None
    path = _resolve(source)
    entries = _contents(path)
    if entries is None:
        usual = "|".join([*USUAL_FILES.values(), MOVIELENS_FILES])
        entries = _contents(path.parent) if re.fullmatch(usual, path.name.lower()) else None
    found = _named(entries or [], USUAL_FILES[kind])
    return found[0].read() if found else None


def choose(entries: list[Entry], kind: Kind, place: str) -> Entry:
    """The entry with the kind's usual name, or else the only one that could be it."""
    others = "|".join([_NOT_DATA, *(names for key, names in USUAL_FILES.items() if key != kind)])
    tables = [entry for entry in entries if not re.fullmatch(others, entry.filename.lower())]
    found = _named(tables, USUAL_FILES[kind]) or _named(tables, f".*{_TABLE}") or tables
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError(f"{place} holds no file of {kind}. Give the path of one.")
    names = listed(entry.member or entry.filename for entry in found)
    raise InputError(f"{place} holds several files that could be the {kind}: {names}. Give one.")


def _named(entries: list[Entry], pattern: str) -> list[Entry]:
    return [entry for entry in entries if re.fullmatch(pattern, entry.filename.lower())]


def _resolve(source: Location) -> Path:
    name = os.fspath(source)
    path = Path(os.path.expanduser(name))  # noqa: PTH111  Path's own raises for "~typo".
    if name and os.path.exists(path):  # noqa: PTH110  Path's own raises for a name too long.
        return path
    if name.lower() in movielens.CHECKSUMS:
        return movielens.download(name.lower())
    names = f", or one of {', '.join(movielens.CHECKSUMS)}" if name.startswith("ml") else ""
    raise InputError(f'There is no file or folder "{name[:300]}". Give the path of one{names}.')


def _contents(path: Path) -> list[Entry] | None:
    """The files in a folder or a zip, or None for any other file."""
    with readable(str(path)):
        if path.is_dir():
            return [Entry(file) for file in sorted(path.iterdir()) if file.is_file()]
        if not (path.is_file() and zipfile.is_zipfile(path)):
            return None
        with zipfile.ZipFile(path) as archive:
            members = [name for name in sorted(archive.namelist()) if not name.endswith("/")]
            return None if is_workbook(archive) else list(map(partial(Entry, path), members))
