"""Every command, under one name. Each imports what it needs when it runs, so `--help` is quick."""

from typing import Annotated

import typer

from palate.cli.demo import demo
from palate.cli.evaluate import evaluate
from palate.cli.export import export
from palate.cli.fit import fit
from palate.cli.forget import forget
from palate.cli.inspect import inspect
from palate.cli.predict import predict
from palate.cli.recommend import recommend
from palate.cli.reproduce import reproduce
from palate.cli.serve import serve
from palate.cli.similar import similar
from palate.cli.simulate import simulate
from palate.cli.update import update

PANELS = {
    "Try it": (demo, simulate),
    "Recommend": (fit, update, predict, recommend, similar, forget),
    "Run a service": (serve, export),
    "Study ratings": (inspect, evaluate, reproduce),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _panel, _commands in PANELS.items():
    for _command in _commands:
        app.command(rich_help_panel=_panel)(_command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"palate {version('palate')}")
        raise typer.Exit


@app.callback()
def _palate(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A recommender that learns from each rating as it arrives, and follows changing tastes."""
