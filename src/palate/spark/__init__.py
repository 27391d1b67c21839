"""Fitting and batch answers on Spark, with the same kernels as on one machine.

`fitting.py` tells the whole story. Users are split into `shards`, and the item side is broadcast.
"""

from importlib.util import find_spec

from palate.errors import InputError

for _library in ("pyspark", "pyarrow", "pandas"):
    if find_spec(_library) is None:
        raise InputError(
            f"This needs {_library}, from Palate's spark extra, and Java 17 or later. In its "
            'folder, run: pip install ".[spark]"'
        )

from palate.spark.fitting import fit  # noqa: E402
from palate.spark.recommender import SparkRecommender, load  # noqa: E402

__all__ = ["SparkRecommender", "fit", "load"]
