from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from palate import InputError
from palate.store import Change, Kind, Log, UnavailableError, open_database
from palate.store.log import ENTRY_ROWS


def rows_of(log):
    return [row for entry in log.entries(0, log.head().position) for row in entry.rows]


def test_rows_come_back_exactly_and_in_order(log):
    rows = [
        ["x'); DROP TABLE palate_log;--", "é\n😀\0", 1 / 3, n + 0.1] for n in range(ENTRY_ROWS + 1)
    ]
    log.append([Change(Kind.RATE, rows)])
    assert rows_of(log) == rows


def test_an_append_that_fails_midway_leaves_nothing(log):
    def changes():
        yield Change(Kind.SEE, [["ann", "heat", 1.0]])
        raise OSError("the file went away")

    with pytest.raises(OSError, match="went away"):
        log.append_once(changes(), "loaded")
    assert rows_of(log) == []
    assert "loaded" not in log.facts()


def test_a_reader_misses_nothing_while_several_writers_commit(log):
    def write(writer):
        for number in range(40):
            log.append([Change(Kind.SEE, [[str(writer), str(number), 1.0]])])

    met = []
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        while not all(writer.done() for writer in writers) or log.page(len(met)):
            met += [entry.place.position for entry in log.page(met[-1] if met else 0)]
            assert met == list(range(1, len(met) + 1))
    assert len(met) == 160


def test_a_place_in_another_log_is_not_held(new_log):
    logs = new_log(), new_log()
    for each in logs:
        each.append([Change(Kind.SCALE, [[1, 5]])])
    assert [each.holds(logs[0].head()) for each in logs] == [True, False]


def test_a_commit_waits_for_the_disk(log):
    asked = "SHOW synchronous_commit" if log.database.shared else "PRAGMA synchronous"
    with log.database.writing() as connection:
        assert connection.exec_driver_sql(asked).scalar() in ("on", 2)


def test_postgres_keeps_no_sample_of_the_rows(cluster):
    with closing(open_database(cluster.new_database())) as database:
        Log(database, create=True).append([Change(Kind.SEE, [["ann", "heat", 1.0]])] * 9)
        with database.writing() as connection:
            connection.exec_driver_sql("ANALYZE palate_log")
            found = connection.exec_driver_sql(
                "SELECT * FROM pg_stats WHERE schemaname = current_schema"
            )
            samples = str(found.all())
    assert "see" in samples
    assert "ann" not in samples


def test_reading_a_missing_file_does_not_create_it(tmp_path):
    with pytest.raises(UnavailableError, match=r"typo\.db"):
        Log(open_database(str(tmp_path / "typo.db")))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "address",
    [
        "mysql://ann:sesame@127.0.0.1/shop",
        "postgresql://ann:open@sesame@127.0.0.1/shop",
        "postgresql://ann:sesame/shop",
        "postgresql:/ann:sesame@127.0.0.1/shop",
        "host=127.0.0.1 password=sesame",
    ],
)
def test_a_bad_address_is_refused_without_showing_its_password(address):
    with pytest.raises(InputError, match="--db is") as refusal:
        open_database(address)
    assert "sesame" not in str(refusal.value)
