"""The MovieLens data sets, fetched from their publisher on first use."""

import logging
import os
from pathlib import Path

import platformdirs

from palate import progress
from palate.errors import InputError

ARCHIVES = "https://files.grouplens.org/datasets/movielens"
CHECKSUMS = {
    "ml-100k": "md5:0e33842e24a9c977be4e0107933c0723",
    "ml-1m": "md5:c4d9eecfca2ab87c1945afe126590906",
    "ml-10m": "md5:ce571fd55effeba0271552578f2648bd",
    "ml-20m": "md5:cd245b17a1ae2cc31bb14903e1204af3",
    "ml-25m": "md5:6b51fb2759a8657d3bfcbfc42b592ada",
    "ml-32m": "md5:d472be332d4daa821edc399621853b57",
    "ml-latest-small": None,  # GroupLens revises it, so only the zip's own checksums apply.
}
TERMS = (
    "MovieLens is by GroupLens (Harper and Konstan, 2015). It is for research: credit it, make no "
    "commercial use of it without permission, and read the terms in its README before sharing it."
)
TIMEOUT_SECONDS = 20


def download(name: str) -> Path:
    """The data set's zip, from the cache or else from GroupLens."""
    folder = Path(os.environ.get("PALATE_DATA") or platformdirs.user_cache_path("palate") / "data")
    archive = folder / f"{name}.zip"
    if archive.is_file():
        return archive

    import pooch  # It takes longer to import than a cached data set takes to read.

    url = f"{ARCHIVES}/{archive.name}"
    remedy = f"Try again, or fetch {url} some other way and give the path of the zip."
    logging.getLogger("palate").warning(TERMS)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, CHECKSUMS[name], archive.name, folder, downloader=_fetch)
    except OSError as error:
        cause = error.strerror if error.filename else "the server could not be reached or refused"
        raise InputError(f"Could not download {name} to {folder}: {cause}. {remedy}") from error
    except ValueError as error:
        raise InputError(f"The download of {name} arrived damaged. {remedy}") from error
    return archive


def _fetch(url: str, target: str, _pooch: object) -> None:
    """A Pooch downloader that reports to `palate.progress`."""
    import zipfile

    import requests

    with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply:
        reply.raise_for_status()
        size = int(reply.headers.get("content-length", 0)) or None
        with (
            progress.task(f"Downloading {url.rpartition('/')[2]}", size) as advance,
            Path(target).open("wb") as file,
        ):
            for chunk in reply.iter_content(1 << 16):
                advance(file.write(chunk))
    if not zipfile.is_zipfile(target):
        raise ValueError("not a zip")
