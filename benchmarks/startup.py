"""Whole commands, from a new process."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, seconds


def commands(data: str, folder: Path) -> Iterator[Row]:
    def timed(command: str, label: str, most: float, repeats: int = 5, **variables: str) -> Row:
        def run() -> None:
            words = [sys.executable, "-m", "palate", *command.split()]
            subprocess.run(
                words, cwd=folder, env=os.environ | variables, capture_output=True, check=True
            )

        return Row(f"palate {label}", "", "", seconds(run, None, repeats), most, None, " s", True)

    yield timed("--help", "--help", 0.3)
    yield timed("simulate -o small --ratings 10000", "simulate, 10,000 ratings", 1.5)
    for command in (
        "evaluate small",
        "fit small -o model",
        "predict model 1 1",
        "recommend model 1",
    ):
        yield timed(command, f"{command.split()[0]}, 10,000 ratings", 1.5)
    for command in ("evaluate small", "fit small -o model", "demo"):
        name = command.split()[0]
        yield timed(
            command, f"{name}, first run", 30, 1, NUMBA_CACHE_DIR=str(folder / f"{name}.cache")
        )
