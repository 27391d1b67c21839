import subprocess
import sys


def test_help_loads_none_of_the_heavy_libraries():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "palate", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "evaluate" in run.stdout
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "polars"}


def test_the_demo_says_that_it_is_simulated_and_ends_with_the_command_for_real_data(palate):
    status, out, _ = palate("demo")
    lines = out.strip().splitlines()
    assert status == 0
    assert "simulated" in lines[0]
    assert lines[-1].strip().startswith("palate evaluate ml-100k")
