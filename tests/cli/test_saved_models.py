import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from palate import load

MODEL = "shop.palate"


@pytest.fixture
def rec(palate, simulated):
    assert palate("fit", simulated, "-o", MODEL).status == 0
    return load(MODEL)


def test_predict_takes_an_id_or_a_title(palate, rec):
    expected = rec.predict("1", "5", at=2e9)._asdict()
    for item in ("5", rec.title("5").lower()):
        assert palate("predict", MODEL, 1, item, "--at", "2000000000", "--json").json == expected
    assert palate("predict", MODEL, "nobody", "B00X-1", "--json").json["basis"] == "neither"
    assert "similar tastes" in palate("predict", MODEL, 1, 5, "--explain").out


def test_a_near_miss_gets_suggestions(palate, rec):
    status, _, err = palate("predict", MODEL, 1, rec.title("5").replace("e", "a", 1)[:-8])
    assert status == 2
    assert rec.title("5") in err


def test_pairs_are_predicted_row_for_row(palate, rec):
    Path("pairs.csv").write_text("user,item\n2,7\nnobody,7\n2,7\n")
    assert palate("predict", MODEL, "--pairs", "pairs.csv", "-o", "out.csv").status == 0
    assert pl.read_csv("out.csv")["basis"].to_list() == ["both", "item", "both"]


def test_recommend_and_similar_give_what_python_gives(palate, rec):
    listed = palate("recommend", MODEL, 1, "-n", 3, "--genre", "drama", "--at", "2e9", "--json")
    expected = rec.recommend("1", 3, genres="Drama", at=2e9)
    assert listed.json == {"items": [found._asdict() for found in expected]}
    related = palate("similar", MODEL, rec.title("5"), "--json").json["items"]
    assert related == [found._asdict() for found in rec.similar("5")]


@pytest.mark.parametrize(("name", "read"), [("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)])
def test_every_users_list_is_written_a_part_at_a_time(palate, rec, name, read, monkeypatch):
    monkeypatch.setattr(sys.modules["palate.cli.recommend"], "ROWS_AT_ONCE", 20)
    assert palate("recommend", MODEL, "--all", "-n", 4, "-o", name).status == 0
    assert read(name)["item"].cast(pl.String).equals(rec.recommend_many(n=4)["item"])


def test_an_export_is_matched_and_never_recommended(palate, rec):
    liked = rec.recommend(n=3)
    rows = [(found.title[:-7], found.title[-5:-1], 5) for found in liked] + [("Nowhere", "1999", 3)]
    pl.DataFrame(rows, ["Name", "Year", "Rating"], orient="row").write_csv("letterboxd.csv")
    outcome = palate("recommend", MODEL, "--history", "letterboxd.csv", "--json")
    assert not {row["item"] for row in outcome.json["items"]} & {found.item for found in liked}
    assert "Matched 3" in outcome.err
    assert "Nowhere" in outcome.err


def test_update_takes_ratings_views_and_items_and_old_news_adds_nothing(palate, rec):
    Path("new.csv").write_text("user,item,rating\nann,1,5\n")
    Path("seen.csv").write_text("user,item\nann,2\n")
    Path("stock.csv").write_text("item,available\n3,no\n")
    command = "update", MODEL, "new.csv", "--seen", "seen.csv", "--items", "stock.csv", "--json"
    assert [palate(*command).json["added"] for _ in range(2)] == [1, 0]
    assert not {"1", "2", "3"} & {found.item for found in load(MODEL).recommend("ann", 999)}


def test_updates_at_once_lose_nothing(rec):
    for user in "abc":
        Path(f"{user}.csv").write_text(f"user,item,rating\n{user},1,5\n")
    command = sys.executable, "-m", "palate", "update", MODEL
    runs = [subprocess.Popen([*command, f"{user}.csv"]) for user in "abc"]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert len(load(MODEL)) == len(rec) + 3


def test_forget_erases_and_refits(palate, rec, simulated):
    assert palate("forget", MODEL, 1, "nobody", "--json").json == {
        "forgotten": 1,
        "unknown": ["nobody"],
    }
    assert not load(MODEL).refit_due
    assert palate("update", MODEL, simulated, "--json").json["added"] == 0


def test_fitting_over_a_model_does_not_bring_back_those_erased_from_it(palate, rec, simulated):
    palate("forget", MODEL, 1)
    theirs = len(rec.ratings("1"))
    assert f"Left out {theirs} rows" in palate("fit", simulated, "-o", MODEL).err
    assert len(load(MODEL)) == len(rec) - theirs
    assert "1" not in load(MODEL).users()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict data/ratings.csv 1 1", "not a whole Palate model"),
        ("predict missing.palate 1 1", "no model file"),
        (f"predict {MODEL} 1", "Give a USER and an ITEM"),
        (f"recommend {MODEL} --all", "-o FILE"),
        (f"recommend {MODEL} 1 --genre Opera", "No item has the genre"),
        (f"recommend {MODEL} data/ratings.csv", "--history data/ratings.csv"),
        (f"recommend {MODEL} --history data/ratings.csv", "not one person's"),
        (f"recommend {MODEL} --all -o {MODEL}", "is read by this command"),
        (f"predict {MODEL} --pairs data/ratings.csv -o data/ratings.csv", "is read by this"),
        ("evaluate data --report data/ratings.csv", "is read by this command"),
        (f"recommend {MODEL} --all -o lists.xlsx", "misnamed"),
        (f"update {MODEL}", "Give something to learn"),
        ("fit data/ratings.csv -o data/movies.csv", "is not a model"),
    ],
)
def test_a_slip_gets_one_message_and_status_2(palate, rec, command, message):
    status, out, err = palate(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_table_can_be_appended_to_a_file_or_piped_to_a_reader_that_stops(rec):
    command = [sys.executable, "-m", "palate", "recommend", MODEL, "--all", "-n", "300", "-o", "-"]
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        subprocess.run(command, stdout=log, check=True)
    assert Path("log").read_text().startswith("earlier\nuser,rank,item")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
