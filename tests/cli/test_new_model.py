import re
import sys
from pathlib import Path
from types import ModuleType

from palate import load
from palate.models import MODELS

MANUAL = Path(__file__).parents[2] / "docs" / "architecture.md"


def test_the_manuals_model_needs_one_line_to_be_fitted_saved_and_listed(
    palate, simulated, monkeypatch
):
    module = ModuleType("echo")
    monkeypatch.setitem(sys.modules, "echo", module)
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1], vars(module))
    monkeypatch.setitem(MODELS, "echo", module.Echo)

    assert palate("fit", simulated, "--model", "echo", "-o", "echo.palate").status == 0
    assert load("echo.palate").model == module.Echo()
    assert len(palate("recommend", "echo.palate", 1, "--json").json["items"]) == 10
