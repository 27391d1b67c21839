"""Writing simulated ratings in MovieLens's layout."""

from pathlib import Path

import polars as pl

from palate.data.catalog import Catalog
from palate.data.output import replacing, write_table
from palate.data.ratings import Ratings
from palate.errors import InputError

NOTICE = "Simulated by Palate. The people, the films and the ratings are all invented.\n"
FILES = ("README.txt", "ratings.csv", "movies.csv")
PART = 1_000_000


def check_folder(folder: Path) -> None:
    """Refuse to write over anything but an earlier simulation."""
    notice = folder / FILES[0]
    if notice.is_file() and notice.read_bytes() == NOTICE.encode():
        return
    for name in FILES:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists, and is not simulated. Choose another folder."
            )


def write_folder(ratings: Ratings, catalog: Catalog, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from error
    notice, ratings_file, films_file = (folder / name for name in FILES)
    with replacing(notice) as draft:
        draft.write_bytes(NOTICE.encode())
    films = catalog.frame.select(
        pl.col("item").alias("movieId"), "title", pl.col("genres").list.join("|")
    )
    write_table([films], films_file)
    parts = (ratings.take(slice(start, start + PART)) for start in range(0, len(ratings), PART))
    write_table(map(_as_movielens, parts), ratings_file)


def _as_movielens(ratings: Ratings) -> pl.DataFrame:
    return ratings.to_frame().select(
        userId=pl.col("user").cast(pl.Int32),
        movieId=pl.col("item").cast(pl.Int32),
        rating="rating",
        timestamp=pl.col("time").dt.epoch("s"),
    )
