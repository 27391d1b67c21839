import numpy as np

import palate


def test_the_first_newcomers_after_a_fit_and_a_load_copy_no_table(tmp_path):
    ratings, items = palate.simulate(20_000, users=4000, items=4000)
    palate.Recommender(items=items).fit(ratings).save(tmp_path / "model")
    rec = palate.load(tmp_path / "model")
    before = rec._engine.predictor.state

    rec.rate("newcomer", "novelty", 4)

    after = rec._engine.predictor.state
    assert all(map(np.shares_memory, before, after))
