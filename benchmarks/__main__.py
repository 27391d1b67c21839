"""`python -m benchmarks [DATA] [--only PART]...` prints every figure beside its target."""

import argparse
import tempfile
from pathlib import Path

import palate
from benchmarks import accuracy, lists, memory, scale, serving, spark, speed, startup
from palate.data import simulator
from palate.evaluation.exhibits import Sheet

PARTS = {
    part.__name__: part
    for part in (
        lists.lists,
        accuracy.accuracy,
        accuracy.endurance,
        speed.streams,
        speed.batches,
        scale.growth,
        scale.shapes,
        memory.memory,
        startup.commands,
        serving.http,
        spark.spark,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("data", nargs="?", help="a MovieLens folder or name; by default, simulated")
    parser.add_argument("--only", action="append", choices=PARTS)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        data = arguments.data or str(Path(scratch, "simulated"))
        if not arguments.data:
            simulator.write_folder(*palate.simulate(1_000_000), Path(data))
        for name in arguments.only or PARTS:
            rows = list(PARTS[name](data, Path(scratch)))
            sheet = Sheet(f"\n{name} ({Path(data).name})")
            sheet.add("Work", [row.work for row in rows])
            sheet.add("Palate", [row.ours for row in rows], "")
            sheet.add("Beside", [row.theirs for row in rows])
            sheet.add("Result", [f"{row.score:.4g}{row.unit}" for row in rows], "")
            sheet.add("Must", [row.must for row in rows], "g")
            sheet.add("Goal", [row.goal for row in rows], "g")
            sheet.add("Meets", [row.verdict for row in rows])
            print(sheet, flush=True)


if __name__ == "__main__":
    main()
