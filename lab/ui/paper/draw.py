"""A chart at its printed size. Panels, places and dashes tell groups apart without colour."""

import math
import textwrap
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from lab.llm.settings import BASELINE
from lab.studies.charts.chart import Chart
from lab.ui.images import BLUE, GREY, ORANGE

WIDTHS = {1: 3.4, 2: 7.0}  # inches, by the columns of the page that it spans
STYLE: Any = {
    "font.size": 7, "axes.titlesize": 7, "figure.labelsize": 7, "text.parse_math": False,
    "pdf.fonttype": 42, "svg.hashsalt": "lab", "savefig.dpi": 300,
    "axes.spines.top": False, "axes.spines.right": False, "axes.linewidth": 0.6,
}  # fmt: skip
ACROSS = {"costs": "cost in dollars", "curves": "rollouts"}  # the horizontal axis
_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00")  # Okabe and Ito's
_DASHES = ((1, 0), (4, 1.5), (1, 1), (4, 1, 1, 1))
_LETTER = 0.058  # inches, at that size
_LINE = 0.125
_GAP = {"wspace": 0.08}  # so that a count is nearer to its own panel than to the next


def draw(chart: Chart, columns: int) -> Figure:
    """Call it, and save the figure, within `matplotlib.rc_context(STYLE)`."""
    width = WIDTHS[columns]
    if chart.kind == "pictures":
        return _gallery(chart.data, width, 3 * columns)
    if chart.kind == "films":
        return _films(chart.data, width)
    panels = list(chart.data.groupby("panel", sort=False))
    labels = [*chart.data.label.unique()] if chart.kind in ("rates", "values") else []
    ticks = [textwrap.fill(label, 22 + 8 * columns) for label in labels]
    margin = 0.3 + _LETTER * max((len(line) for t in ticks for line in t.split("\n")), default=3)
    down = math.ceil(len(panels) / max(1, int((width - margin) / 1.3)))
    across = math.ceil(len(panels) / down)
    letters = int((width - margin) / across / _LETTER)
    titles = [textwrap.fill(str(name), letters) for name, _ in panels]
    marks = len(labels) * (0.04 + _LINE * _lines(ticks)) if labels else 0.8
    height = 0.45 + down * (0.15 + marks + _LINE * _lines(titles))
    styles = line_styles(chart.data) if chart.kind == "curves" else {}
    height += _LINE * sum(_lines([_key(label, width)]) for label in styles) / columns
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(
        down, across, sharex=True, sharey=True, squeeze=False, gridspec_kw=_GAP
    ).ravel()
    for axes, title, (_, rows) in zip(grid, titles, panels, strict=False):
        axes.set_title(title, loc="left")
        if labels:
            _dots(axes, rows, labels, chart.kind == "rates")
            axes.set_yticks(range(len(labels)), ticks)
        elif styles:
            _curves(axes, rows, styles, chart.pass_mark)
        else:
            _costs(axes, rows, chart.data.cost_usd.max())
    for index in range(len(panels), len(grid)):
        grid[index].set_visible(False)
        grid[index - across].tick_params(labelbottom=True)
    if chart.kind == "values":
        grid[0].set_xlim(min(0, chart.data.value.min()), 1.08 * chart.data.value.max() or 1)
    figure.supxlabel(ACROSS.get(chart.kind, chart.axis))
    if styles:
        grid[0].set_xlim(left=0)
        lines = [Line2D([], [], color=c, dashes=d, linewidth=1) for c, d in styles.values()]
        keys = [_key(label, width) for label in styles]
        across = max(1, int(width / (0.6 + _LETTER * max(map(len, keys)))))
        figure.legend(lines, keys, loc="outside upper center", ncols=across, frameon=False)
    if not labels:
        figure.supylabel(chart.axis)
    return figure


def line_styles(rows: pd.DataFrame) -> dict[str, tuple[str, tuple[float, ...]]]:
    """A colour and a dash pattern for each label."""
    colours, dashes = cycle(_COLOURS), cycle(_DASHES)
    return {
        label: (GREY if BASELINE in label else next(colours), next(dashes))
        for label in rows.label.unique()
    }


def _key(label: str, width: float) -> str:
    return textwrap.fill(label, int((width - 0.6) / _LETTER))


def _lines(texts: list[str]) -> int:
    return 1 + max((text.count("\n") for text in texts), default=0)


def _colours(rows: pd.DataFrame) -> list[str]:
    return [GREY if BASELINE in text else BLUE for text in rows.panel + rows.label]


def _dots(axes: Axes, rows: pd.DataFrame, labels: list[str], rates: bool) -> None:
    places, colours = rows.label.map(labels.index), _colours(rows)
    axes.scatter(rows.value * (100 if rates else 1), places, 12, colours, zorder=3, clip_on=False)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x" if rates else "both", color="#e4e4e4", linewidth=0.5)
    if rates:
        axes.hlines(places, 100 * rows.low, 100 * rows.high, colors=colours, linewidth=1)
        axes.set(xlim=(-4, 104), xticks=(0, 50, 100))
        for place, hits, count in zip(places, rows.hits, rows.n, strict=True):
            where = axes.get_yaxis_transform()
            axes.text(1.03, place, f"{hits}/{count}", transform=where, va="center", fontsize=6)


def _costs(axes: Axes, rows: pd.DataFrame, dearest: float) -> None:
    axes.scatter(rows.cost_usd, 100 * rows.value, 8, _colours(rows), alpha=0.6, linewidths=0)
    axes.set_xscale("symlog", linthresh=0.01, linscale=0.5)
    axes.set(xlim=(-0.003, max(0.1, 1.5 * dearest)), ylim=(-5, 105))
    axes.xaxis.set_major_formatter("{x:g}")


def _curves(axes: Axes, rows: pd.DataFrame, styles: dict[str, Any], mark: float | None) -> None:
    for (label, _), line in rows.groupby(["label", "run_id"], sort=False):
        colour, dashes = styles[label]
        end: Any = {"marker": "o", "markersize": 2, "markevery": [-1]}  # a line may be one point
        axes.plot(line.rollouts, line.value, color=colour, dashes=dashes, linewidth=0.9, **end)
    if mark is not None:
        axes.axhline(mark, color="black", linewidth=0.4)
    axes.locator_params(nbins=4)


def _films(rows: pd.DataFrame, width: float) -> Figure:
    strips = []
    for row in rows.itertuples():
        with Image.open(row.value) as film:
            strips.append(np.asarray(film.convert("RGB"))[slice(*getattr(row, "crop", [None]))])
    titles = [textwrap.fill(text, int(width / _LETTER)) for text in rows.label + ", " + rows.panel]
    heights = [width * strip.shape[0] / strip.shape[1] for strip in strips]
    height = sum(heights) + len(strips) * (0.05 + _LINE * _lines(titles))
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(len(strips), height_ratios=heights, squeeze=False).ravel()
    for axes, title, strip in zip(grid, titles, strips, strict=True):
        axes.imshow(strip)
        axes.set_axis_off()
        axes.set_title(title, loc="left", pad=2)
    return figure


def _gallery(rows: pd.DataFrame, width: float, across: int) -> Figure:
    across = min(across, max(len(rows), across // 2))  # any larger, and their pixels would show
    down, letters = math.ceil(len(rows) / across), int(width / across / _LETTER)
    titles = [
        f"{textwrap.fill(row.label, letters, max_lines=2, placeholder='…')}\n"
        + textwrap.fill(row.panel + ", not passed" * (row.outcome != "passed"), letters)
        for row in rows.itertuples()
    ]
    height = down * (0.75 * width / across + 0.9 * _LINE * _lines(titles))
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(down, across, squeeze=False).ravel()
    for axes in grid:
        axes.set_axis_off()
    for axes, title, file in zip(grid, titles, rows.value, strict=False):
        with Image.open(file) as picture:
            axes.imshow(np.asarray(picture))
        axes.set_title(title, fontsize=6, pad=2)
    return figure
