from contextlib import closing

import pytest

from palate import simulate
from palate.models import resolve
from palate.service.replica import Replica
from palate.store import Change, Contents, Kind, Log, open_database
from palate.store.loading import load, settle_scale
from palate.store.tombstones import Deletion, scrub

TASTE = resolve("taste")


@pytest.fixture
def log(tmp_path):
    """A log with a snapshot, and one rating after it."""
    with closing(open_database(str(tmp_path / "shop.db"))) as database, database.claimed():
        log, given = Log(database, create=True), Contents.of(*simulate(500))
        settle_scale(log, None, given)
        load(log, given)
        restored(log).save(log)
        log.append([Change(Kind.RATE, [["ann", "1", 5.0, 2e9]])])
        yield log


def restored(log, model=TASTE):
    return Replica.restored(log, model, log.head())


def snapshot(log):
    (file,) = log.database.snapshot_folder(log.id).glob("*.palate")
    return file


def test_a_start_takes_the_snapshot_and_applies_only_the_tail(log):
    replica = restored(log)
    assert (replica.saved, replica.tail, len(replica.recommender)) == (True, 1, 501)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:-100]),
        lambda file: file.write_bytes(file.read_bytes()[:-100] + b"x" * 100),
        lambda file: file.rename(file.with_name(f"{file.name.split('-')[0]}-0123abcd.palate")),
    ],
    ids=["missing", "cut off", "damaged", "of another log"],
)
def test_a_bad_snapshot_is_rebuilt_from_the_log(log, spoil):
    spoil(snapshot(log))
    replica = restored(log)
    assert (replica.saved, len(replica.recommender)) == (False, 501)
    replica.save(log)
    assert snapshot(log).name.startswith(f"{log.head().position}-")


def test_the_snapshot_of_another_model_is_not_used(log):
    assert restored(log, resolve("mean")).recommender.model.name == "mean"


def test_a_snapshot_from_before_a_scrubbed_erasure_is_not_used(log):
    assert "1" in restored(log).recommender.users()
    log.append([Change(Kind.DELETE, [Deletion.of(log.key, 2e9, "1")])])
    scrub(log, log.head().position)
    assert "1" not in restored(log).recommender.users()


def test_a_rating_that_an_erasure_overtook_is_not_learned_and_is_scrubbed(log):
    log.append([Change(Kind.DELETE, [Deletion.of(log.key, 2e9, "ann")])])
    restored(log).save(log)
    log.append([Change(Kind.RATE, [["ann", "2", 5.0, 2e9 - 1]])])
    replica = restored(log)
    replica.save(log)
    assert len(replica.recommender) == 500
    assert "'ann'" not in str(log.page(0))


def test_timed_ratings_may_follow_untimed_ones(log):
    log.append([Change(Kind.LOAD, [["ann", "1", 1.0, None], ["ann", "2", 2.0, None]])])
    assert restored(log).recommender.ratings("ann")["rating"].to_list() == [2, 5]
