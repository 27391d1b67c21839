"""A backup: a folder of Parquet tables, which keep ids and times exactly, and a manifest."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path

import orjson
import polars as pl

from palate.data import Ratings, Scale
from palate.data.output import replacing, write_table
from palate.data.reading import Reading
from palate.errors import InputError
from palate.store.contents import SCHEMAS, Contents, read_contents
from palate.store.log import FORMAT, Log, check_format
from palate.store.tombstones import Deletion

MANIFEST = "palate.json"


def write_backup(log: Log, folder: Path) -> Contents:
    """Write what now stands in the log. The folder appears whole or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is not an empty folder. Name a new one.")
    contents = _current(read_contents(log, log.head().position))
    manifest = {"format": FORMAT, "scale": contents.scale, "deletions": contents.deletions}
    draft = folder.resolve().with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.mkdir(mode=0o700, parents=True)
        for name, table in contents.tables.items():
            write_table([table], draft / f"{name}.parquet")
        with replacing(draft / MANIFEST) as file:
            file.write_bytes(orjson.dumps(manifest, default=tuple))
        draft.replace(folder.resolve())
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return contents


def read_backup(folder: Path) -> Contents:
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
        check_format(str(folder), manifest["format"])
        tables = {
            name: pl.read_parquet(folder / f"{name}.parquet", schema=schema, glob=False)
            for name, schema in SCHEMAS.items()
        }
        deletions = [Deletion(*row) for row in manifest["deletions"]]
        return Contents(Scale.stated(manifest["scale"]), deletions=deletions, **tables)
    except InputError:
        raise
    except (OSError, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{folder} cannot be read as a backup: {error}. Use another, or export again."
        ) from error


def ratings_in(folder: Path) -> Ratings:
    """A backup's ratings. Unlike a file's, some may have times and others none."""
    columns: dict[str, str | int] = {name: name for name in SCHEMAS["ratings"]}
    reading = Reading(
        str(folder), "a service's backup", None, None, columns, "Unix seconds", True, {}
    )
    return replace(read_backup(folder).as_ratings(), reading=reading)


def _current(contents: Contents) -> Contents:
    """Each pair's latest rating and first view, and one row for each item."""
    pair = ["user", "item"]
    return replace(
        contents,
        ratings=contents.in_time_order().unique(pair, keep="last", maintain_order=True),
        seen=contents.seen.unique(pair, keep="first", maintain_order=True),
        items=contents.catalog.frame,
    )
