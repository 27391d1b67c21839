"""Random tables in random dialects, whole and damaged."""

import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palate import InputError, read_items, read_ratings
from palate.data import read_history, read_pairs
from tests.data.samples import NAMES, rows_of
from tests.data.test_formats import FILES

IDS = st.text('07aZé€ ,;|"\t\n-.', min_size=1, max_size=6).map(str.strip).filter(bool)
RATINGS = st.integers(1, 10).map(lambda half_stars: half_stars / 2)
TIMES = st.integers(10**9, 2 * 10**9)
TIME_FORMATS = ["%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", None]
CATALOG = read_items([("1", "Amélie (2001)")])


@st.composite
def saved_tables(draw):
    """Rows, and a file that holds them."""
    row = st.tuples(IDS, IDS, RATINGS, TIMES)
    rows = draw(st.lists(row, min_size=1, max_size=8, unique_by=lambda row: row[3]))
    order = draw(st.permutations(range(4)))
    mark, time_format = draw(st.sampled_from(".,")), draw(st.sampled_from(TIME_FORMATS))
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t| ")),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
    )
    writer.writerows(draw(st.sampled_from([[], [["Export"], []]])))
    writer.writerow(NAMES[n] for n in order)
    for user, item, rating, time in rows:
        moment = datetime.fromtimestamp(time, UTC).strftime(time_format) if time_format else time
        cells = [user, item, str(rating).replace(".", mark), moment]
        writer.writerow(cells[n] for n in order)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return rows, text.getvalue().encode(encoding)


@st.composite
def damaged_files(draw):
    content = FILES[draw(st.sampled_from(list(FILES)))]
    data = bytearray(content.encode() if isinstance(content, str) else content)
    patches = st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b",", b"\r", b" ", b"{", b"-"])
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.sampled_from([0, 1, 9, len(data)]))] = draw(patches)
    return bytes(data)


@settings(max_examples=200)
@given(saved_tables())
def test_a_table_comes_back_equal_from_any_dialect(table):
    rows, data = table
    assert rows_of(data) == sorted(rows, key=lambda row: row[3])


@pytest.mark.parametrize(
    "read",
    [
        lambda data: read_ratings(data).to_frame(),
        lambda data: read_ratings(data, skip_bad_rows=True).to_frame(),
        lambda data: read_items(data).frame,
        read_pairs,
        lambda data: read_history(data, CATALOG, (1, 5)),
    ],
    ids=["ratings", "skipping", "items", "pairs", "history"],
)
@settings(max_examples=150)
@given(data=damaged_files())
def test_damage_gives_a_result_or_an_input_error(read, data):
    try:
        outcome = read(data)
    except InputError as error:
        outcome = str(error)
    assert outcome is not None
