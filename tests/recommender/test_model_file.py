import pickle

import numpy as np
import pytest
from safetensors.numpy import save_file

import palate
from palate import InputError
from palate.models import Pearson
from palate.recommender import model_file
from tests.recommender.observing import behaviour


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shop.palate"


def test_loading_and_going_on_equals_never_having_stopped(any_rec, path):
    any_rec.seen("ann", "3", at=1.74e9)
    any_rec.save(path)
    loaded = palate.load(path)
    for rec in (any_rec, loaded):
        rec.rate("ann", "new", 4, at=1.75e9)
        rec.learn(palate.simulate(2500, users=200, items=330, seed=1)[0])
    assert behaviour(loaded) == behaviour(any_rec)


def test_parameters_and_a_pending_refit_are_saved(path):
    rec = palate.Recommender(Pearson(user_weight=0.5), scale=(0, 10)).learn([("a", "x", 3)])
    rec.unrate("a", "x")
    rec.save(path)
    loaded = palate.load(path)
    assert (loaded.model, loaded.scale, loaded.refit_due) == (rec.model, (0, 10), True)


def test_damage_anywhere_is_refused(path):
    palate.Recommender("blend").learn([("a", "x", 3), ("b", "y", 4)]).save(path)
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for place in rng.integers(len(whole), size=150):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.integers(8)
        for damaged in (flipped, whole[:place]):
            path.write_bytes(damaged)
            with pytest.raises(InputError, match=r"shop\.palate"):
                palate.load(path)


def test_a_foreign_file_is_named_as_such(path):
    path.write_bytes(pickle.dumps({"model": 1}))
    with pytest.raises(InputError, match="not a whole Palate model"):
        palate.load(path)
    save_file({"weights": np.zeros(3)}, path)
    with pytest.raises(InputError, match="not a Palate model"):
        palate.load(path)
    with pytest.raises(InputError, match="no model file"):
        palate.load(path.parent)


def test_a_newer_file_says_to_upgrade(path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(model_file, "VERSION", model_file.VERSION + 1)
        palate.Recommender("mean").save(path)
    with pytest.raises(InputError, match="Upgrade Palate"):
        palate.load(path)


def test_a_failed_edit_leaves_the_file_as_it_was(path):
    palate.Recommender("mean").save(path)

    def edit():
        with palate.editing(path) as rec:
            rec.rate("a", "x", 3)
            rec.rate("a", "y", 99)

    with pytest.raises(InputError):
        edit()
    assert len(palate.load(path)) == 0
