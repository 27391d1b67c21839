import pytest

import palate
from palate import InputError, Scale, read_items, read_ratings
from palate.cli import main
from palate.store import Change, Contents, Kind, read_contents
from palate.store.backup import read_backup, write_backup
from palate.store.loading import load, settle_scale
from palate.store.tombstones import Deletion, scrub

TIMED = [("ann", "heat", 5, 100), ("ann", "up", 1, 200), ("bob", "heat", 3, 300)]
UNTIMED = [row[:3] for row in TIMED]


def add(log, rows, items=None, scale=None):
    given = rows if isinstance(rows, Contents) else Contents.of(read_ratings(rows), items)
    settle_scale(log, scale, given)
    load(log, given)


def held(log):
    return read_contents(log, log.head().position)


def delete(log, time, *ids):
    log.append([Change(Kind.DELETE, [Deletion.of(log.key, time, *ids)])])


@pytest.mark.parametrize("rows", [TIMED, UNTIMED])
def test_a_file_that_has_grown_adds_only_its_new_rows(log, rows):
    for part in (rows[:2], rows[:2], rows):
        add(log, part)
    assert held(log).ratings.drop("time").rows() == UNTIMED


@pytest.mark.parametrize("rows", [TIMED, UNTIMED])
def test_loading_again_brings_back_nothing_that_was_deleted(log, rows):
    add(log, rows)
    delete(log, 200, "ann", "up")
    delete(log, 1000, "bob")
    scrub(log, log.head().position)
    add(log, [*rows, ("cy", *rows[0][1:])])
    assert held(log).ratings.select("user", "item").rows() == [("ann", "heat"), ("cy", "heat")]


def test_loading_again_does_not_undo_a_change_to_an_item(log):
    items = read_items([("heat", "Heat", "Crime|Drama")])
    add(log, TIMED[:2], items)
    log.append([Change(Kind.DESCRIBE, [["heat", "Heat (1995)", None, False, None]])])
    add(log, TIMED, items)
    assert held(log).catalog.frame.rows() == [
        ("heat", "Heat (1995)", ["Crime", "Drama"], False, None)
    ]


def test_scrubbing_leaves_no_id_and_spares_what_came_after(log):
    add(log, TIMED)
    log.append([Change(Kind.SEE, [["bob", "up", 9000.0]])])
    delete(log, 1000, "bob")
    delete(log, 1000, "ann")
    log.append([Change(Kind.RATE, [["bob", "up", 2.0, 999.0], ["ann", "up", 4.0, 1001.0]])])
    before = held(log)
    scrub(log, log.head().position)
    assert "bob" not in str(log.page(0))
    assert held(log).ratings.rows() == before.ratings.rows() == [("ann", "up", 4.0, 1001.0)]


def test_a_backup_restores_exactly_and_keeps_erased_users_out(new_log, tmp_path):
    log, restored = new_log(), new_log()
    add(log, UNTIMED, read_items([("heat", "=Heat", "Crime")]), Scale(0, 10))
    log.append([Change(Kind.RATE, [["007", "-1", 1 / 3, 1e9 / 7], ["ann", "up", 2.0, 5.0]])])
    log.append([Change(Kind.SEE, [["ann", "=1+1", 6.0]])])
    delete(log, 1000, "bob")
    written = write_backup(log, tmp_path / "backup")
    for given in (read_backup(tmp_path / "backup"), read_backup(tmp_path / "backup"), UNTIMED[2:]):
        add(restored, given)

    found = held(restored)
    assert found.ratings.rows() == [
        ("ann", "heat", 5.0, None),
        ("ann", "up", 2.0, 5.0),
        ("007", "-1", 1 / 3, 1e9 / 7),
    ]
    assert (found.scale, found.seen.rows()) == ((0, 10), [("ann", "=1+1", 6.0)])
    assert found.items.equals(written.items)


def test_a_backup_never_replaces_files_and_a_damaged_one_is_refused(log, tmp_path):
    add(log, TIMED)
    write_backup(log, tmp_path / "backup")
    with pytest.raises(InputError, match="not an empty folder"):
        write_backup(log, tmp_path / "backup")
    (tmp_path / "backup" / "ratings.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="cannot be read as a backup"):
        read_backup(tmp_path / "backup")
    (tmp_path / "backup" / "palate.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        read_backup(tmp_path / "backup")


def test_the_scale_is_open_until_there_are_ratings_and_then_can_only_widen(log):
    settle_scale(log, None, None)
    assert held(log).scale == (1, 5)
    add(log, [("ann", "heat", 2), ("ann", "up", 10)])
    with pytest.raises(InputError, match=r"--scale 0\.5 10"):
        add(log, [("bob", "heat", 0.5)])
    with pytest.raises(InputError, match="--scale 1 10"):
        settle_scale(log, Scale(1, 5), None)
    settle_scale(log, Scale(0, 10), None)
    assert (held(log).scale, len(held(log).ratings)) == ((0, 10), 2)


def test_a_file_that_goes_back_to_an_earlier_value_is_followed(log):
    for rating, available in ((3, True), (4, False), (3, True)):
        stock = read_items([{"item": "heat", "available": available}])
        add(log, [("ann", "heat", rating)], stock)
        assert held(log).catalog.frame["available"].to_list() == [available]
        assert held(log).ratings["rating"][-1] == rating


def test_a_changed_file_undoes_only_what_it_changed(log):
    add(log, TIMED, read_items([{"item": "heat", "title": "Heat", "available": True}]))
    log.append([Change(Kind.DESCRIBE, [["heat", "Heat (1995)", None, None, None]])])
    add(log, TIMED, read_items([{"item": "heat", "title": "Heat", "available": False}]))
    assert held(log).catalog.frame.rows() == [("heat", "Heat (1995)", None, False, None)]


def test_a_backup_with_timed_and_untimed_ratings_can_be_inspected_and_fitted(log, tmp_path):
    add(log, UNTIMED)
    log.append([Change(Kind.RATE, [["cy", "up", 2.0, 5.0]]), Change(Kind.SEE, [["cy", "heat", 6]])])
    write_backup(log, tmp_path / "backup")
    for command in (["inspect"], ["fit", "-o", str(tmp_path / "model")]):
        with pytest.raises(SystemExit, match=r"^0$"):
            main([*command, str(tmp_path / "backup")])
    fitted = palate.load(tmp_path / "model")
    assert (len(fitted), fitted.views()["item"].to_list()) == (4, ["heat"])
