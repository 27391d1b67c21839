import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import palate
from palate.data import find_items, simulator


@pytest.fixture(scope="module")
def world():
    return palate.simulate(60_000, seed=3)


@pytest.mark.parametrize(
    ("ratings", "users", "items"), [(1, None, None), (500, 250, 9), (12, 3, 4), (900, 1, None)]
)
def test_it_makes_exactly_the_ratings_asked_for_with_no_repeated_pair(ratings, users, items):
    frame = palate.simulate(ratings, users=users, items=items)[0].to_frame()
    assert len(frame) == frame.n_unique(["user", "item"]) == ratings
    assert frame["user"].n_unique() == (users or 1)
    assert frame["time"].is_sorted()


def test_a_seed_fixes_the_result(world):
    assert_frame_equal(palate.simulate(60_000, seed=3)[0].to_frame(), world[0].to_frame())
    assert not palate.simulate(60_000, seed=4)[0].to_frame().equals(world[0].to_frame())


def test_activity_and_fame_are_heavy_tailed(world):
    for codes in (world[0].users, world[0].items):
        counts = np.sort(np.bincount(codes))
        assert counts[-len(counts) // 10 :].sum() > counts.sum() / 3


def test_people_rate_in_visits(world):
    gaps = world[0].to_frame().select(pl.col("time").diff().over("user").dt.total_seconds())["time"]
    assert (gaps < 300).mean() > 0.85
    assert (gaps > 86_400).mean() > 0.03


def test_titles_are_distinct_and_every_film_has_a_genre(world):
    films = world[1].frame
    assert films["title"].is_unique().all()
    assert films["title"].str.contains(r"^[A-Z].* \(\d{4}\)$").all()
    assert films["genres"].list.len().min() >= 1


def test_a_written_folder_reads_back_the_same(world, tmp_path):
    simulator.write_folder(*world, tmp_path)
    assert_frame_equal(palate.read_ratings(tmp_path).to_frame(), world[0].to_frame())
    assert_frame_equal(find_items(tmp_path).frame, world[1].frame)


def test_it_never_writes_over_real_ratings(tmp_path):
    (tmp_path / "ratings.csv").write_text("precious")
    with pytest.raises(palate.InputError, match="is not simulated"):
        simulator.check_folder(tmp_path)


@pytest.mark.parametrize(
    "sizes", [{"ratings": 0}, {"ratings": 13, "users": 3, "items": 4}, {"seed": -1}, {"items": 0}]
)
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(palate.InputError, match="Ask for"):
        palate.simulate(**sizes)
