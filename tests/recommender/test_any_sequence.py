"""Random sequences of every change, against a plain ledger."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import palate
from palate.models import MODELS, Pearson
from tests.models import literal
from tests.streams import GENRES, ITEMS, ROWS, SCALE, USERS, Ledger, catalog

users, items = st.sampled_from(USERS), st.sampled_from(ITEMS)
CATALOG = catalog()


class Changes(RuleBasedStateMachine):
    def __init__(self, model):
        super().__init__()
        self.rec = palate.Recommender(model, CATALOG, SCALE)
        self.ledger, self.viewed, self.erased_at = Ledger(), set(), {}

    def note(self, user, item, rating, time):
        if time > self.erased_at.get(user, -1):
            self.ledger.rate(user, item, rating, time)

    @rule(row=ROWS)
    def rate(self, row):
        self.rec.rate(*row)
        self.note(*row)

    @rule(rows=st.lists(ROWS, min_size=3, max_size=15, unique_by=lambda row: row[:2]))
    def learn(self, rows):
        self.rec.learn(rows)
        for row in sorted(rows, key=lambda row: row[3]):
            self.note(*row)

    @rule(user=users, item=items)
    def see(self, user, item):
        self.rec.seen(user, item, at=0)
        if user not in self.erased_at:
            self.viewed.add((user, item))

    @rule(user=users, item=items)
    def unrate(self, user, item):
        assert self.rec.unrate(user, item) == (item in self.ledger.by(user))
        self.ledger.unrate(user, item)

    @rule(user=users)
    def forget(self, user):
        self.rec.forget(user, at=1)
        times = [row[2] for row in self.ledger.rated.pop(user, [])]
        self.erased_at[user] = max(1, self.erased_at.get(user, 1), *times)
        self.viewed = {pair for pair in self.viewed if pair[0] != user}

    @rule()
    def refit(self):
        assert not self.rec.refit().refit_due

    @rule()
    def save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            self.rec.save(Path(folder, "model"))
            self.rec = palate.load(Path(folder, "model"))

    @invariant()
    def agrees_with_the_ledger(self):
        for user in USERS:
            rated = self.ledger.by(user)
            assert self.rec.ratings(user).select("item", "rating").rows() == list(rated.items())
            listed = {found.item for found in self.rec.recommend(user, 99)} - {"uncatalogued"}
            assert listed == {i for i in GENRES if i not in rated and (user, i) not in self.viewed}
            for item in ITEMS[::2]:
                predicted = self.rec.predict(user, item).rating
                assert SCALE.holds(predicted)
                if type(self.rec.model) in literal.EQUATIONS:
                    expected = literal.predict(self.rec.model, self.ledger, user, item)
                    assert predicted == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("model", [*MODELS, Pearson(0.5, 0.1, 0.1, 2, 2)], ids=str)
def test_any_sequence_of_changes_leaves_what_a_plain_ledger_holds(model):
    run_state_machine_as_test(
        lambda: Changes(model), settings=settings(max_examples=12, stateful_step_count=25)
    )
