import hashlib
from contextlib import nullcontext
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from palate import progress, read_ratings
from palate.data import find_items, movielens
from tests.data.samples import CSV, ROWS, refusal, rows_of, zipped

ARCHIVE = zipped(
    {
        "ml-10M100K/ratings.dat": CSV.partition("\n")[2].replace(",", "::"),
        "ml-10M100K/movies.dat": "0012::Fantômas (1913)::Crime\n",
        "ml-10M100K/tags.dat": "1::2::fun::3\n",
    }
)


@pytest.fixture
def publisher(monkeypatch, tmp_path, saved):
    """A server on loopback in place of GroupLens, and an empty cache."""
    folder = saved(ARCHIVE, "served/ml-10m.zip").parent
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(movielens, "ARCHIVES", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setitem(movielens.CHECKSUMS, "ml-10m", f"md5:{hashlib.md5(ARCHIVE).hexdigest()}")
    monkeypatch.setenv("PALATE_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    switch_off(server)


def switch_off(server):
    server.shutdown()
    server.server_close()


def test_a_data_set_is_downloaded_once_with_its_terms_and_progress(publisher, caplog):
    done = []
    with progress.watched_by(lambda *_: nullcontext(done.append)):
        assert rows_of("ml-10m") == ROWS
    switch_off(publisher)
    assert rows_of("ml-10m") == ROWS
    assert find_items("ml-10m").genres == ["Crime"]
    assert sum(done) == len(ARCHIVE)
    assert [record.getMessage() for record in caplog.records] == [movielens.TERMS]


@pytest.mark.parametrize(
    ("name", "content"),
    [("ml-10m", ARCHIVE + b"!"), ("ml-latest-small", "Log in")],
    ids=["checksum", "no zip"],
)
def test_a_damaged_download_is_refused_and_not_kept(publisher, saved, tmp_path, name, content):
    saved(content, f"served/{name}.zip")
    assert "damaged" in refusal(read_ratings, name)
    assert not list((tmp_path / "cache").iterdir())


def test_offline_the_message_says_what_to_fetch(publisher):
    switch_off(publisher)
    assert f"fetch {movielens.ARCHIVES}/ml-10m.zip" in refusal(read_ratings, "ml-10m")


def test_a_folder_of_the_same_name_comes_before_a_download(publisher, saved, monkeypatch):
    monkeypatch.chdir(saved("a,x,4\n", "ml-10m/ratings.csv").parents[1])
    assert len(read_ratings("ml-10m")) == 1


def test_a_misspelt_name_lists_the_names(publisher):
    assert "ml-100k, ml-1m" in refusal(read_ratings, "ml-100")
