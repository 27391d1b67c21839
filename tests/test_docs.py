"""The docs' examples run. Simulated ratings stand in for the files that they name."""

import doctest
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import palate
from palate.cli import main
from palate.data import simulator

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ELSEWHERE = ("palate serve", "palate export", "palate demo", "--spark", "palate.spark")
"""What needs a server or a cluster, or is slow, has tests of its own."""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulator.write_folder(*palate.simulate(4000, users=60), tmp_path)
    Path("my-ratings.csv").write_text("item,rating\n1,5\n2,3\n")
    for name in ("ml-100k", "ml-1m", "ml-latest-small"):
        Path(name).mkdir()
        for file in ("ratings.csv", "movies.csv"):
            shutil.copy(file, name)


def run_commands(block):
    for line in block.splitlines():
        if line.startswith("palate ") and not any(part in line for part in ELSEWHERE):
            with pytest.raises(SystemExit) as stopped:
                main(shlex.split(line, comments=True)[1:])
            assert stopped.value.code == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, files, monkeypatch):
    text, module = page.read_text(encoding="utf-8"), ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)
    module.palate = palate
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "sh":
            run_commands(block)
        elif language == "python" and not any(part in block for part in ELSEWHERE):
            exec(block, vars(module))
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, {}, page.name, None, 0)
            example.globs = vars(module)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0

    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists()
