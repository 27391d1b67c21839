"""The commands in docs/service.md run, one after another, on simulated ratings."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from palate.service.routes import ROUTES
from tests.conftest import require

MANUAL = (Path(__file__).parents[2] / "docs" / "service.md").read_text(encoding="utf-8")


def commands():
    for block in re.findall(r"^```sh\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE):
        yield from block.replace("\\\n", "").splitlines()


def shell(line, settings):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | settings | {"PATH": path, "no_proxy": "*"}
    run = subprocess.run(
        ["bash", "-c", line], env=variables, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, line + run.stdout + run.stderr
    return run.stdout


def test_the_manuals_commands_run(serve, cluster, films, tmp_path, monkeypatch):
    require(shutil.which("curl"), "needs curl")
    monkeypatch.chdir(shutil.copytree(films, tmp_path / "work"))
    settings, server = {}, None
    for written in commands():
        # Whatever the manual names, the test stays on loopback, with servers of its own.
        line = re.sub(r"postgresql://\S+", lambda _: cluster.new_database(), written)
        if exported := re.match(r"export (\w+)=", line):
            settings[exported[1]] = shell(f"{line}\nprintenv {exported[1]}", settings).strip()
        elif line.startswith("palate serve"):
            assert server is None or server.stop() == 0
            arguments = shlex.split(line, comments=True)[2:]
            server = serve(None, *arguments, "--host", "127.0.0.1", **settings).ready()
        elif line.startswith("curl"):
            assert "localhost:8000" in line
            shell(f"{line.replace('localhost:8000', server.url)} --fail-with-body", settings)
        elif not line.startswith("pip install"):
            shell(line, settings)

    key = {"x-api-key": settings["PALATE_READ_KEY"]}
    moved = server.http.get("/v1/ratings?user=ann", headers=key).json()["ratings"]
    assert [(row["item"], row["rating"]) for row in moved] == [("318", 5)]


def test_the_manual_lists_every_route():
    assert [r[:2] for r in ROUTES if f"`{r.method} {r.path}`" not in MANUAL] == []
