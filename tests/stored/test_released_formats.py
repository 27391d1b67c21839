"""What a released Palate stored opens, whole, in this one.

A failure here means that a layout changed: raise the format's version, and migrate the older one.
Then `python -m tests.stored.test_released_formats` adds the new version's files. Never rewrite one.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import palate
from palate.models import MODELS
from palate.recommender.model_file import VERSION
from palate.store import Change, Contents, Kind, Log, open_database, read_contents
from palate.store.backup import read_backup, write_backup
from palate.store.loading import load, settle_scale
from palate.store.log import FORMAT
from palate.store.tombstones import Deletion, Tombstones, scrub

HERE = Path(__file__).parent
ITEMS = [("heat", "Heat", "Crime|Drama"), ("up", "Up", "Animation"), ("jaws", "Jaws", "Drama")]
RATINGS = [
    ("ann", "heat", 5.0, 100.0),
    ("bob", "heat", 4.0, 200.0),
    ("ann", "up", 1.0, 300.0),
    ("cy", "jaws", 3.0, 400.0),
    ("bob", "jaws", 2.0, 500.0),
]
STANDING = [row for row in RATINGS if row[0] != "cy"]
VIEW = ("ann", "jaws", 600.0)


def predictions(rec):
    pairs = [(user, item) for user in ("ann", "bob", "cy") for item, *_ in ITEMS]
    return [rec.predict(*pair, at=700).rating for pair in pairs]


@pytest.mark.parametrize(
    "path",
    sorted(HERE.glob("models-*/*.palate")),
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_model_file_opens_and_goes_on_learning(path):
    rec = palate.load(path)
    expected = json.loads(path.with_name("predictions.json").read_text())[path.stem]
    assert predictions(rec) == pytest.approx(expected, abs=1e-4)
    assert rec.ratings().drop("time").rows() == [row[:3] for row in STANDING]
    assert (rec.views()["item"].to_list(), rec.title("up")) == (["jaws"], "Up")
    assert len(rec.learn([*RATINGS, ("bob", "up", 3, 800)])) == len(STANDING) + 1


@pytest.mark.parametrize("folder", sorted(HERE.glob("service-*")), ids=lambda path: path.name)
def test_a_database_and_its_backup_open(folder, tmp_path):
    with closing(open_database(shutil.copy(folder / "log.sqlite", tmp_path))) as database:
        log = Log(database)
        stored, erased = read_contents(log, 99), Tombstones.read(log, 99)
    assert erased.standing(Kind.RATE, RATINGS) == STANDING
    for contents in (stored, read_backup(folder / "backup")):
        assert (contents.ratings.rows(), contents.seen.rows()) == (STANDING, [VIEW])
        assert contents.catalog.frame.equals(palate.read_items(ITEMS).frame)
        assert (contents.scale, len(contents.deletions)) == ((1, 5), 1)


def test_the_current_formats_have_their_files():
    assert {path.stem for path in HERE.glob(f"models-{VERSION}/*.palate")} >= {"taste", "blend"}
    assert (HERE / f"service-{FORMAT}").is_dir()


def write_models(folder):
    folder.mkdir()
    expected = {}
    for name in MODELS:
        rec = palate.Recommender(name, ITEMS).fit(RATINGS)
        rec.seen_many([VIEW])
        rec.forget("cy", at=650)
        rec.refit().save(folder / f"{name}.palate")
        expected[name] = [round(rating, 6) for rating in predictions(rec)]
    (folder / "predictions.json").write_text(json.dumps(expected) + "\n")


def write_service(folder):
    folder.mkdir()
    (folder / "log.sqlite").touch()
    given = Contents.of(palate.read_ratings(RATINGS[:3]), palate.read_items(ITEMS))
    with closing(open_database(str(folder / "log.sqlite"))) as database:
        log = Log(database, create=True)
        settle_scale(log, None, given)
        load(log, given)
        erasure = Change(Kind.DELETE, [Deletion.of(log.key, 650.0, "cy")])
        log.append([Change(Kind.RATE, RATINGS[3:]), Change(Kind.SEE, [VIEW]), erasure])
        scrub(log, log.head().position)
        write_backup(log, folder / "backup")


if __name__ == "__main__":
    for name, write in ((f"models-{VERSION}", write_models), (f"service-{FORMAT}", write_service)):
        if not (HERE / name).exists():
            write(HERE / name)
