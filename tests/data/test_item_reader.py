import json

import polars as pl
import pytest

from palate import read_items, read_ratings
from palate.data import find_items, mismatch_note
from tests.data.samples import CSV, refusal, zipped

ITEMS = [("1", "Léon, The (1994)", ["Crime", "Drama"]), ("007", "1917", ["War"])]
OBJECTS = [{"id": item, "name": title, "genres": genres} for item, title, genres in ITEMS]
MOVIES = 'movieId,title,genres\n1,"Léon, The (1994)",Crime|Drama\n007,1917,War\n'
FLAGS = {"unknown": 0, "Crime": 6, "Drama": 8, "War": 17}


def flags(*genres):
    return "|".join(str(int(n in map(FLAGS.get, genres))) for n in range(19))


def items_of(source, **options):
    return read_items(source, **options).frame.select("item", "title", "genres").rows()


@pytest.mark.parametrize(
    "content",
    [
        MOVIES,
        MOVIES.partition("\n")[2],
        MOVIES.replace("Crime|Drama", '"Crime, Drama, Crime"'),
        MOVIES.replace("Crime|Drama", "Crime; Drama;"),
        MOVIES.replace("Crime|Drama", "\"['Crime', 'Drama']\"").replace("War", "['War']"),
        MOVIES.replace("Crime|Drama", "\"[{'id': 1, 'name': 'Crime'}, {'name': 'Drama'}]\""),
        "SKU;Category;Product name\r\n1;Crime|Drama;Léon, The (1994)\r\n007;War;1917".encode(
            "cp1252"
        ),
        'id,movie,adult,Crime,Drama,genre_War\n1,"Léon, The (1994)",0,1,x,0\n007,1917,1,0,,TRUE\n',
        'id,title,year,genres\n1,"Léon, The",1994,Crime|Drama\n007,1917,,War\n',
        'id,title,genre 1,genre 2\n1,"Léon, The (1994)",Crime,Drama\n007,1917,War,\n',
        "Artikel;Titel;Jahr;Sparte\n1;Léon, The (1994);1994;Crime, Drama\n007;1917;2019;War\n",
        "1::Léon, The (1994)::Crime|Drama\n007::1917::War\n".encode("latin-1"),
        f"1|Léon, The (1994)|||x|{flags('Crime', 'Drama')}\n007|1917|||y|{flags('War', 'unknown')}",
        json.dumps(OBJECTS),
        "\n".join(map(json.dumps, OBJECTS)),
    ],
)
def test_items_are_the_same_however_they_are_saved(saved, content):
    assert items_of(saved(content)) == ITEMS


@pytest.mark.parametrize(
    "source", [ITEMS, OBJECTS, pl.DataFrame(OBJECTS), pl.DataFrame(OBJECTS).to_pandas()]
)
def test_items_are_read_from_memory(source):
    assert items_of(source) == ITEMS


def test_the_pipes_between_genres_are_not_the_separator(saved):
    assert items_of(saved("1,Up,A|B|C|D\n")) == [("1", "Up", ["A", "B", "C", "D"])]


def test_no_genre_differs_from_none_stated():
    rows = [
        (1, "A", "(no genres listed)"),
        (2, "B", float("nan")),
        (3, "C", []),
        (4, "D", ["Toys, Games"]),
    ]
    assert read_items(rows).frame["genres"].to_list() == [[], None, [], ["Toys, Games"]]


def test_availability_is_yes_no_or_not_stated(saved):
    text = "item,in stock\n1,yes\n2,FALSE\n3,\n"
    assert read_items(saved(text)).frame["available"].to_list() == [True, False, None]
    assert 'line 5: the availability "soon"' in refusal(read_items, saved(text + "4,soon\n"))


@pytest.mark.parametrize("join", [json.dumps, lambda rows: "\n".join(map(json.dumps, rows))])
def test_a_key_that_only_a_late_object_has_is_read(saved, join):
    rows = [{"item": n, "title": "A"} for n in range(500)] + [{"item": "z", "available": False}]
    assert read_items(saved(join(rows))).frame["available"][-1] is False


def test_the_last_row_of_an_item_wins():
    catalog = read_items([(1, "Old"), (2, "Other"), ("1", "New")])
    assert dict(catalog.frame.select("item", "title").rows()) == {"1": "New", "2": "Other"}
    assert "1 row" in catalog.notes[0]


def test_a_title_with_a_bare_comma_is_a_bad_row(saved):
    path = saved(f"{MOVIES}2,Matrix, The,Action\n")
    assert "line 4" in refusal(read_items, path)
    assert items_of(path, skip_bad_rows=True) == ITEMS


def test_imdb_numbers_come_from_links_or_from_ids_that_say_so(saved):
    saved("movieId,imdbId,tmdbId\n1,0110413,101\n", "links.csv")
    assert read_items(saved(MOVIES, "movies.csv")).frame["imdb"].to_list() == [110413, None]
    assert read_items([("tt0110413", "Léon")]).frame["imdb"].item() == 110413
    assert read_items([("0110413", "Léon")]).frame["imdb"].item() is None


def test_items_are_found_only_beside_ratings_with_a_usual_name(saved, tmp_path):
    saved(MOVIES, "movies.csv")
    archive = saved(zipped({"set/ratings.csv": CSV, "set/movies.csv": MOVIES}), "other/set.zip")
    for source in (tmp_path, archive, saved(CSV, "ratings.csv"), saved(CSV, "u1.base")):
        assert items_of(find_items(source)) == ITEMS
    for source in (saved(CSV, "mine.csv"), archive.parent, "-", ITEMS):
        assert find_items(source) is None


def test_a_note_shows_both_kinds_of_id_when_few_match():
    ratings = read_ratings([("a", "7", 4), ("a", "8", 4), ("a", "1", 4)])
    note = mismatch_note(ratings, read_items(ITEMS))
    assert note.startswith("Only 1 of 3 rated items")
    assert all(f'"{item}"' in note for item in ("7", "007"))
    assert mismatch_note(ratings, read_items([(7, "A"), (8, "B")])) is None
