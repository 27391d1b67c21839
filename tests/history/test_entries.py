import numpy as np
from hypothesis import given

from palate.models.loops import IGNORED, LATE, MOVED, NEW, REPLACED
from tests.streams import STREAMS, Ledger, as_given, predictor_of, random_rows, stream

UNTIMED = float("nan")


def stored(predictor, user):
    account = predictor.history.users[predictor.users.indices[user]]
    entries = predictor.history.entries[account["start"] :][: account["count"]]
    return [(predictor.items.names[e["item"]], e["rating"], e["time"]) for e in entries]


def outcomes(rows):
    predictor = predictor_of("mean")
    return next(predictor.learn(predictor.admit(as_given(rows)))).outcomes.tolist()


def assert_follows_the_ledger(rows, batches):
    predictor, ledger = predictor_of("mean"), Ledger()
    for batch in np.array_split(np.arange(len(rows)), min(batches, len(rows))):
        stream(predictor, [rows[row] for row in batch])
    for row in rows:
        ledger.rate(*row)
    assert {user: stored(predictor, user) for user in ledger.rated} == ledger.rated


@given(rows=STREAMS)
def test_each_users_current_ratings_are_kept_in_time_order(rows):
    assert_follows_the_ledger(rows, batches=7)


def test_entries_stay_findable_as_accounts_grow_and_are_corrected_out_of_order():
    rows = random_rows(4000, users=3, items=600)
    np.random.default_rng(0).shuffle(rows)
    assert_follows_the_ledger(rows, batches=50)


def test_each_kind_of_repeat_has_its_outcome():
    rows = [("1", 3, 10), ("1", 3, 10), ("1", 3, 11), ("1", 4, 5), ("1", 4, 11), ("2", 1, 2)]
    assert outcomes([("a", *row) for row in rows]) == [NEW, IGNORED, MOVED, IGNORED, REPLACED, LATE]


def test_an_untimed_rating_is_never_late_and_never_stale():
    rows = [("1", 3, 10), ("2", 3, UNTIMED), ("1", 4, UNTIMED), ("1", 4, UNTIMED), ("3", 1, 2)]
    assert outcomes([("a", *row) for row in rows]) == [NEW, NEW, REPLACED, IGNORED, NEW]
