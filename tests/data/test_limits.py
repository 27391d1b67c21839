import gzip
import tracemalloc

import pytest
import xlsxwriter

from palate import read_ratings
from palate.data.limits import MAX_FILE_BYTES, MAX_ID_CHARACTERS, MAX_LINE_BYTES
from tests.data.samples import CSV, refusal, rows_of, zipped

MEMORY_CAP = 120_000_000


@pytest.fixture
def capped():
    """Fails a test that holds much memory at once."""
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MEMORY_CAP


def test_an_id_may_reach_the_limit_in_any_alphabet():
    longest = "語" * MAX_ID_CHARACTERS
    assert rows_of([(longest, "x", 4)])[0][0] == longest
    assert "256 characters" in refusal(read_ratings, [(longest + "語", "x", 4)])


def test_a_line_past_the_limit_is_named(saved):
    text = f"{CSV}a,x,4,{'9' * MAX_LINE_BYTES}\n"
    assert "line 6: the line is longer than 1 MB" in refusal(read_ratings, saved(text))


@pytest.mark.parametrize(
    ("size", "told"), [(10**9, "line 6: the line is longer"), (MAX_FILE_BYTES + 1, "4 GB")]
)
def test_a_huge_file_is_refused_without_being_read(saved, capped, size, told):
    path = saved(CSV)
    with path.open("r+b") as file:
        file.truncate(size)
    assert told in refusal(read_ratings, path)


def test_gzip_is_refused_as_soon_as_it_swells(saved, capped):
    ten_gigabytes = gzip.compress(b"1,1,1\n" * 1_000_000) * 1700
    assert "200 times its size" in refusal(read_ratings, saved(ten_gigabytes))


@pytest.mark.parametrize("member", ["ratings.csv", "xl/sharedStrings.xml"])
def test_a_zip_that_swells_is_refused_unopened(saved, member):
    assert "200 times its size" in refusal(
        read_ratings, saved(zipped({member: b"1,1,1\n" * 10**7}))
    )


def test_a_sheet_with_a_far_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "user")
        sheet.write("XFD100000", 1)
    assert "XFD100000" in refusal(read_ratings, tmp_path / "far.xlsx")


def test_a_table_may_not_be_endlessly_wide(saved):
    assert "2,000 columns" in refusal(read_ratings, saved(("1," * 50_000 + "\n") * 3))


@pytest.mark.parametrize("depth", [900, 100_000])
def test_deeply_nested_json_is_refused(saved, depth):
    assert refusal(read_ratings, saved('[{"user":' + "[" * depth + "]" * depth + "}]"))
