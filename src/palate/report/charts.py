"""Drawing a `Chart` as inline SVG. The page supplies the title and the legend."""

from io import StringIO
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from palate.evaluation.exhibits import Chart

# Okabe and Ito's colours, which stay distinct to the colour-blind, and two more.
COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6b5b95",
    "#8a6d3b",
    "#555555",
)
INK = "#6b665e"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "font.size": 10,
    "axes.edgecolor": "#cfc9be",
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#ece8df",
    "xtick.color": INK,
    "ytick.color": INK,
}
SETTLED = 0.05  # The share of a running mean that may run off the chart.


def colour(line: int) -> str:
    return COLOURS[line % len(COLOURS)]


def as_svg(chart: Chart) -> str:
    lines = np.array(list(chart.lines.values()), float)
    named_steps = isinstance(chart.x[0], str)
    with mpl.rc_context({**STYLE, "svg.hashsalt": chart.title}):
        figure = Figure(figsize=(6, 3.5), layout="constrained")
        axes = figure.add_subplot(xlabel=chart.x_label, ylabel=chart.y_label)
        for index, line in enumerate(lines):
            marker = "o" if named_steps or len(line) == 1 else ""
            axes.plot(
                chart.x, line, color=colour(index), linewidth=1.8, marker=marker, markersize=4
            )
        if named_steps:
            axes.tick_params("x", labelsize=8.5)
        else:
            axes.set_xlim(left=0)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        settled = lines[:, int(SETTLED * lines.shape[1]) :]
        if chart.settling and (margin := np.ptp(settled) / 8):
            axes.set_ylim(settled.min() - margin, settled.max() + margin)
        document = StringIO()
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(document, format="svg", transparent=True, metadata=unsigned)
    return "<svg" + document.getvalue().partition("<svg")[2]
