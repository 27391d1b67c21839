import bz2
import gzip
import io
import json
import lzma
import os
import sys
from collections import namedtuple
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from palate import read_ratings
from palate.data.output import write_table
from tests.data.samples import CSV, FRAME, NAMES, ROWS, refusal, rows_of, zipped

BODY = CSV.partition("\n")[2]
OBJECTS = FRAME.to_dicts()


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


FILES = {
    "commas": CSV,
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "spaces": CSV.replace(",", " "),
    "aligned": "".join("".join(f"{cell:>12}" for cell in row) + " \n" for row in [NAMES, *ROWS]),
    "double colons": BODY.replace(",", "::"),
    "no header": BODY,
    "no last line end": CSV.rstrip(),
    "quoted": FRAME.write_csv(quote_style="always"),
    "padded": CSV.replace(",", " , "),
    "padded and quoted": FRAME.write_csv(quote_style="always").replace(",", ", "),
    "quoted decimal commas": FRAME.write_csv(decimal_comma=True),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": "user,item,rating,time\n" + BODY.replace("\n", ",\n"),
    "Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CSV.replace("\n", "\r"),
    "byte order mark": CSV.encode("utf-8-sig"),
    "Unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "title and empty rows": f"Our ratings, by user\n,,,\n\n{CSV}\n,,,\n",
    "title and no header": f"Our ratings\n\n{BODY}",
    "Excel's separator line": "sep=;\n" + CSV.replace(",", ";"),
    "a row of totals": f"{CSV}Total,,12.5,\n",
    "joined end to end": FRAME[:2].write_csv() + FRAME[2:].write_csv(),
    "guarded zeros": CSV.replace("007", '="007"'),
    "Markdown fence": f"```csv\n{CSV}```\n",
    "pandas, with no names": pd.DataFrame(ROWS).to_csv(index=False),
    "R, with row names": '"user","item","rating","time"\n'
    + "".join(f'"{n}",{line}\n' for n, line in enumerate(BODY.splitlines(), 1)),
    "each line in one cell": "".join(f'"{line}"\n' for line in CSV.splitlines()),
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zip": zipped({"export.csv": CSV, "README.txt": "Hi", "__MACOSX/._export.csv": "\0"}),
    "JSON Lines": FRAME.write_ndjson(),
    "JSON array": json.dumps(OBJECTS, indent=2),
    "JSON array with extras": json.dumps([row | {"a": [{}], "b": {"c": 1}} for row in OBJECTS]),
    "JSON array in an object": json.dumps({"ratings": OBJECTS}),
    "JSON array beside other keys": json.dumps({"count": 4, "data": OBJECTS, "next": None}),
    "JSON arrays": json.dumps(ROWS),
    "JSON from pandas": FRAME.to_pandas().to_json(),
    "Parquet": written(FRAME.write_parquet),
    "workbook": written(FRAME.write_excel),
}

MEMORY = {
    "Polars": FRAME,
    "lazy": FRAME.lazy(),
    "categories": FRAME.cast({"user": pl.Categorical, "item": pl.Categorical}),
    "pandas": FRAME.to_pandas(),
    "pandas with an index": FRAME.to_pandas().set_index(["user", "item"]),
    "pandas with no names": pd.DataFrame(ROWS),
    "pandas with odd extras": FRAME.to_pandas().assign(a=1j, b=pd.Period("2020"), c=object()),
    "Arrow": FRAME.to_arrow(),
    "tuples": ROWS,
    "lists under a header": [NAMES[::-1], *(row[::-1] for row in ROWS)],
    "named tuples": [namedtuple("Row", NAMES[::-1])(*row[::-1]) for row in ROWS],
    "dicts": OBJECTS,
    "columns": FRAME.to_dict(as_series=False),
    "array": np.array(ROWS, dtype=object),
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_is_read_whatever_its_form_or_name(saved, form):
    assert rows_of(saved(FILES[form], "data")) == ROWS


@pytest.mark.parametrize("form", MEMORY)
def test_a_table_in_memory_is_read_like_a_file(form):
    assert rows_of(MEMORY[form]) == ROWS


@pytest.mark.parametrize("form", ["commas", "gzip", "zip", "Parquet", "workbook"])
def test_standard_input_takes_any_format(monkeypatch, form):
    content = FILES[form] if form != "commas" else CSV.encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert rows_of("-") == ROWS


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_pipe_is_read_once():
    outlet, inlet = os.pipe()
    os.write(inlet, CSV.encode())
    os.close(inlet)
    assert rows_of(f"/dev/fd/{outlet}") == ROWS
    os.close(outlet)


def test_an_open_file_and_a_generator_are_read():
    assert rows_of(io.StringIO(CSV)) == rows_of(row for row in ROWS) == ROWS


def test_quotes_count_only_around_a_whole_field(saved):
    text = 'user,item,rating\na,12" single,4\nb,"Heat" again,3\nc,"say ""hi"",\nok",2\nd,7",1\n'
    items = ['12" single', '"Heat" again', 'say "hi",\nok', '7"']
    assert [row[1] for row in rows_of(saved(text))] == items


def test_a_lone_colon_does_not_split_at_double_colons(saved):
    assert rows_of(saved("1::2::4\n3::Up: 2::5\n")) == [
        ("1", "2", 4, None),
        ("3", "Up: 2", 5, None),
    ]
    assert rows_of(saved("1::2::4\n3:7::2::5\n"))[1][0] == "3:7"


def test_ids_that_were_guarded_against_spreadsheets_come_back(tmp_path):
    frame = pl.DataFrame({"user": ["-abc", "=1+1", "'tis"], "item": "@x", "rating": 4})
    write_table([frame], tmp_path / "out.csv")
    assert [row[:3] for row in rows_of(tmp_path / "out.csv")] == frame.rows()


def test_the_ratings_are_found_on_any_sheet_and_anywhere_on_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("About").write_row(0, 0, ["Made", "by", "us"])
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Our ratings")
        sheet.write_row(2, 1, ["User", "Item", "Stars", "Date", "Time"])
        for row, (*cells, seconds) in enumerate(ROWS, 3):
            moment = datetime.fromtimestamp(seconds, UTC)
            sheet.write_row(row, 1, cells)
            sheet.write(row, 4, moment.date(), book.add_format({"num_format": "d/m/yy"}))
            sheet.write(row, 5, moment.time(), book.add_format({"num_format": "h:mm"}))
    assert rows_of(tmp_path / "book.xlsx") == ROWS


@pytest.mark.parametrize("text", ["€", "é", "Ã", "日本語"])
def test_valid_utf8_is_never_taken_for_another_encoding(saved, text):
    assert rows_of(saved(f"user,item,rating\n{text},1,3\n"))[0][0] == text


def test_a_stated_separator_and_encoding_are_obeyed(saved):
    path = saved("Иван~1~4\nЮлия~2~5\n".encode("cp1251"))
    assert rows_of(path, sep="~", encoding="cp1251")[1] == ("Юлия", "2", 5, None)
    assert "--encoding" in refusal(read_ratings, path, encoding="utf-8")
    assert "--encoding" in refusal(read_ratings, path, encoding="klingon")


def test_a_folder_gives_its_ratings_or_says_why_not(saved, tmp_path):
    assert "holds no file of ratings" in refusal(read_ratings, tmp_path)
    saved(CSV, "a.csv")
    assert rows_of(tmp_path) == ROWS
    saved("x", "b.csv")
    assert '"a.csv", "b.csv"' in refusal(read_ratings, tmp_path)
    saved(written(FRAME.write_parquet), "ratings.parquet")
    assert rows_of(tmp_path) == ROWS


@pytest.mark.parametrize("source", [[], FRAME.clear(), pd.DataFrame(), {}])
def test_nothing_in_memory_is_no_ratings(source):
    ratings = read_ratings(source)
    assert (len(ratings), ratings.scale, ratings.summary()["users"]) == (0, (1, 5), 0)


@pytest.mark.parametrize(
    "content", ["", "\n\n", "user,item,rating", "[]", "user,item,rating\na,b,\n"]
)
def test_a_file_with_no_ratings_is_refused(saved, content):
    assert "has no ratings" in refusal(read_ratings, saved(content))


@pytest.mark.parametrize("form", ["gzip", "zip", "Parquet", "workbook", "JSON array"])
def test_half_a_file_is_said_to_be_cut_off(saved, form):
    assert "cut off" in refusal(read_ratings, saved(FILES[form][: len(FILES[form]) // 2]))


@pytest.mark.parametrize("source", ["no/such.csv", "", "x" * 5000, "a\0b", 7, None, ["a,b,4"]])
def test_what_is_no_source_is_refused(source):
    assert "Give" in (message := refusal(read_ratings, source)) or "must be" in message
