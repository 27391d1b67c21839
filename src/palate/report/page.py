"""Filling the report's template."""

import os
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from palate.data.output import replacing
from palate.evaluation import Evaluation
from palate.evaluation.exhibits import Chart, Sheet, describe
from palate.evaluation.papers import Study
from palate.report.charts import as_svg, colour

PROTOCOLS = {
    "stream": "Each rating was predicted from those before it, and then learned.",
    "time": "The models learned the first 90% of the ratings, and predicted the last 10%.",
    "per-user": "The models predicted the latest tenth of each user's ratings from the rest.",
    "random": "The models learned a random 90% of the ratings, and predicted the other 10%.",
    "next": "In the last 10%, each item that someone went on to like was looked for on their list.",
    "test": "The models learned these ratings, and predicted those of a separate test file.",
}


class Section(NamedTuple):
    heading: str
    lead: str
    sheets: Sequence[Sheet]
    charts: Sequence[Chart]
    notes: Sequence[str]


def write_evaluation(evaluation: Evaluation[Any], name: str, path: str | os.PathLike[str]) -> None:
    """Write the report on an evaluation of the data called `name`."""
    section = Section(
        evaluation.headline(),
        f"{describe(evaluation.data)} {PROTOCOLS[evaluation.protocol]}",
        evaluation.sheets(),
        evaluation.charts(),
        evaluation.notes,
    )
    _write(f"Models compared on {name}", [section], path)


def write_reproduction(studies: Mapping[str, list[Study]], path: str | os.PathLike[str]) -> None:
    """Write the report on the papers' experiments, given by the name of their data."""
    sections = [
        Section(f"{study.topic} on {name}", study.paper, study.sheets(), study.charts, study.notes)
        for name, found in studies.items()
        for study in found
    ]
    _write("Two papers, repeated", sections, path)


def _write(title: str, sections: list[Section], path: str | os.PathLike[str]) -> None:
    templates = Environment(
        loader=PackageLoader("palate.report", "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        title=title, sections=sections, as_svg=as_svg, colour=colour, version=version("palate")
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
