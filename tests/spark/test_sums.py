import operator

from palate.spark.sums import FAN_IN, total
from tests.spark.sparking import ON_THE_CLUSTER

pytestmark = ON_THE_CLUSTER


def test_parts_are_added_from_first_to_last_even_in_stages(spark):
    letters = "abcdefghijklmnopqrstuvwxyz"
    assert total(spark.sparkContext.parallelize(letters, FAN_IN + 2), operator.add) == [letters]
