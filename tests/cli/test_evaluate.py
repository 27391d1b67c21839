from pathlib import Path

import polars as pl
import pytest


def test_json_gives_the_data_the_protocol_and_a_result_for_each_model(palate, simulated):
    reply = palate("evaluate", simulated, "--model", "blend", "--model", "itfa", "--json").json
    assert (reply["data"]["ratings"], reply["protocol"]) == (3000, "stream")
    assert [(row["model"], row["n"]) for row in reply["results"]] == [
        ("blend", 3000),
        ("itfa", 3000),
    ]
    assert {"mae", "rmse", "coverage", "seconds"} <= reply["results"][0].keys()


@pytest.mark.parametrize(("name", "read"), [("p.csv", pl.read_csv), ("p.parquet", pl.read_parquet)])
def test_predictions_have_a_row_for_each_scored_rating(palate, simulated, name, read):
    options = "--model", "mean", "--model", "bias", "--protocol", "time"
    assert palate("evaluate", simulated, *options, "--predictions", name).status == 0
    rows = read(name)
    assert rows.columns == ["model", "user", "item", "time", "rating", "predicted"]
    assert rows["model"].to_list() == ["mean"] * 300 + ["bias"] * 300


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "ratings.csv"),
        ("", [], "ratings.csv"),
        ("user,item,rating\na,x,3\nb\n", [], "line 3"),
        ("user,item,rating\na,x,3\nb,x,NaN\n", [], "line 3"),
        ("user,item,rating\na,x,3\nb,x,7\n", ["--scale", 1, 5], "line 3"),
        ("user,item,rating\na,x,3\n", ["--scale", 5, 1], "not a range"),
        ("user,item,rating\na,x,3\n", ["--model", "svd"], "no model called"),
        ("user,item,rating\na,x,3\n", ["--model", "itfa"], "--items"),
        ("user,item,rating\na,x,3\n", ["--report", "nowhere/r.html"], "no folder"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(palate, content, options, message):
    if content is not None:
        Path("ratings.csv").write_text(content)
    status, out, err = palate("evaluate", "ratings.csv", *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_reproduce_prints_verdicts_and_writes_its_report(palate, simulated):
    status, out, _ = palate("reproduce", simulated, "--users", 10, "--report", "r.html")
    assert status == 0
    assert "Verdict" in out
    assert "peeking" in Path("r.html").read_text(encoding="utf-8")
    assert len(palate("reproduce", simulated, "--json").json["sets"][0]["papers"]) == 2
