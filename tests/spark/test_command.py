import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import palate
from palate.cli import main
from palate.data import simulator
from tests.spark.sparking import MASTER, ON_THE_CLUSTER

pytestmark = ON_THE_CLUSTER

MANUAL = Path(__file__).parents[2] / "docs" / "spark.md"
WITHOUT_SPARK = "import sys; sys.modules['pyspark'] = None; import palate.cli; palate.cli.main()"


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code


@pytest.fixture
def data(tmp_path):
    ratings, items = palate.simulate(3000)
    simulator.write_folder(ratings, items, tmp_path / "data")
    (tmp_path / "parts").mkdir()
    ratings.to_frame().write_parquet(tmp_path / "parts" / "part-0.parquet")
    return ratings


def test_fit_on_spark_writes_an_ordinary_model_file(spark, data, tmp_path, capsys):
    file, options = tmp_path / "shop.palate", ["--model", "blend", "--json"]
    assert run("fit", tmp_path / "data", "--spark", MASTER, "-o", file, *options) == 0
    assert json.loads(capsys.readouterr().out)["data"] == data.summary()
    rec, expected = palate.load(file), palate.Recommender("blend").fit(data)
    assert rec.predict(1, 2).rating == pytest.approx(expected.predict(1, 2).rating)
    assert rec.title(2)


def test_parquet_can_be_fitted_to_a_folder(spark, data, tmp_path):
    folder, options = tmp_path / "model", ["--model", "blend", "--sharded"]
    assert run("fit", tmp_path / "parts", "--spark", MASTER, "-o", folder, *options) == 0
    assert palate.spark.load(folder).summary == data.summary()


def test_the_manuals_example_runs(spark, data, tmp_path):
    (example,) = re.findall(r"^```python\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)
    places = {"ratings": "parts", "movies.csv": "data/movies.csv"}
    # The cluster has a working folder of its own, so each path is made whole.
    example = re.sub(
        r'"(?:hdfs:///shop/(\S+?)|(\w+\.(?:csv|palate)))"',
        lambda found: repr(str(tmp_path / places.get(name := found[1] or found[2], name))),
        example,
    )
    exec(example, {})
    assert len(palate.load(tmp_path / "shop.palate")) == len(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--spark", "nowhere"], '"nowhere" is not a Spark master'),
        (["--spark", MASTER, "--model", "bias"], "bias does not run on Spark"),
        (["--sharded"], "Give --spark MASTER too"),
    ],
)
def test_a_bad_option_gets_one_message_and_no_model(data, tmp_path, capsys, options, message):
    assert run("fit", tmp_path / "data", "-o", tmp_path / "model", *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_without_the_extra_the_command_says_what_to_install(tmp_path):
    command = [sys.executable, "-c", WITHOUT_SPARK, "fit", "data", "-o", tmp_path / "model"]
    done = subprocess.run(
        [*command, "--spark", "local"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 2
    assert 'pip install ".[spark]"' in done.stderr
