"""What a piece of work keeps on the cluster, and lets go of when it ends, however it ends."""

from contextlib import ExitStack
from typing import TypeVar

from pyspark import RDD, Broadcast, SparkContext, StorageLevel

Value = TypeVar("Value")

# Records are pickles already. At its usual level, the JVM would serialise and compress them again.
AS_THEY_ARE = StorageLevel.MEMORY_AND_DISK_DESER


class Holding(ExitStack):
    """Nothing is destroyed, so Spark can still work a lost partition out again."""

    def __init__(self, context: SparkContext) -> None:
        super().__init__()
        self._context = context

    def cached(self, records: "RDD[Value]") -> "RDD[Value]":
        self.callback(records.unpersist)
        return records.persist(AS_THEY_ARE)

    def broadcast(self, value: Value) -> "Broadcast[Value]":
        sent = self._context.broadcast(value)
        self.callback(sent.unpersist)
        return sent
