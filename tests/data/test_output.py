import polars as pl
import pytest
from polars.testing import assert_frame_equal

from palate import InputError
from palate.data.output import replacing, write_table


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def parts():
        yield pl.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_table(parts(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_replacing_keeps_a_private_file_private(tmp_path):
    path = tmp_path / "model"
    path.touch(mode=0o600)
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_missing_folder_is_a_clear_error(tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        write_table([pl.DataFrame({"a": [1]})], tmp_path / "nowhere" / "out.csv")


def test_a_formula_stays_text_in_csv_and_untouched_in_parquet(tmp_path):
    cells = ["=1+1", "@cmd", "+A1", "-2+3", " =x", "-5", "a=b"]
    frame = pl.DataFrame({"title": cells, "rating": -1.5})
    write_table([frame[:3], frame[3:]], tmp_path / "out.csv")
    write_table([frame[:3], frame[3:]], tmp_path / "out.parquet")
    guarded = pl.Series(["'=1+1", "'@cmd", "'+A1", "'-2+3", "' =x", "-5", "a=b"])
    assert_frame_equal(pl.read_csv(tmp_path / "out.csv"), frame.with_columns(title=guarded))
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), frame)
