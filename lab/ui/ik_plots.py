"""Figures and readers for the IK study."""

import os
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from lab.files import read_json
from lab.llm.settings import BASELINE, BUILTIN
from lab.studies.ik.results import Results
from lab.ui.displays import html
from lab.ui.images import BLUE, ORANGE, as_image
from lab.workspace import BATCH

_MARKS = {"search": "*", "iterative": "†", "undetermined": "?"}


def grid(results: Results) -> Image.Image:
    """The best held-out success for each sub-chain, with a panel for each robot, model and goal."""
    table = results.table.dropna(subset="success_rate")
    groups = list(table.groupby(["robot", "model"], sort=False))
    figure = Figure(figsize=(8.4, 0.5 + 3.3 * max(1, len(groups))), layout="constrained")
    for panels, ((robot, model), rows) in zip(
        figure.subplots(max(1, len(groups)), 2, squeeze=False), groups, strict=False
    ):
        count = int(table[table.robot == robot].upper.max()) + 1
        for axes, goal in zip(panels, ("position", "transform"), strict=True):
            best = (
                rows[rows.goal == goal]
                .sort_values(["solved", "success_rate"])
                .groupby(["lower", "upper"])
                .tail(1)
            )
            for row in best.to_dict("records"):
                shade = (BLUE, 1.0) if row["solved"] else (ORANGE, 0.15 + 0.5 * row["success_rate"])
                axes.add_patch(
                    Rectangle(
                        (row["upper"] - 0.48, row["lower"] - 0.48), 0.96, 0.96, facecolor=shade
                    )
                )
                # Rounded down, so that only a perfect score reads 100.
                label = f"{int(100 * row['success_rate'] + 1e-9)}{_MARKS.get(row['method'], '')}"
                axes.text(
                    row["upper"],
                    row["lower"],
                    label,
                    ha="center",
                    va="center",
                    color="white" if row["solved"] else "black",
                )
            axes.set(
                xlim=(-0.5, count - 0.5),
                ylim=(count - 0.5, -0.5),
                xticks=range(count),
                yticks=range(count),
            )
            axes.set(xlabel="last joint", ylabel="first joint")
            axes.set_title(f"{robot}, {_label(str(model))}: {goal}", fontsize=10, parse_math=False)
            axes.spines[:].set_visible(False)
    figure.supxlabel(
        "% of held-out targets. Blue: solved. Blank: not tried. * search, † iterative, ? unclear",
        fontsize=9,
    )
    return as_image(figure)


def cost_against_success(results: Results) -> Image.Image:
    """A point for each attempt, at its cost with all that it inherited."""
    table = results.table.dropna(subset=["cost_usd", "success_rate"])
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for (model, rows), marker in zip(table.groupby("model"), "os^Dv<>PXph" * 9, strict=False):
        axes.scatter(
            rows.cost_usd,
            100 * rows.success_rate,
            22,
            marker=marker,
            alpha=0.7,
            label=_label(str(model)).replace("$", r"\$"),
        )
    axes.set_xscale("symlog", linthresh=0.001)
    unknown = f"; {len(results.rows) - len(table)} attempts left out as unknown" * (
        len(table) < len(results.rows)
    )
    axes.set(
        xlabel=f"cost in dollars{unknown}",
        ylabel="held-out success (%)",
        ylim=(-4, 104),
        xlim=(-0.0003, max(0.01, 1.5 * table.cost_usd.max())),
    )
    if len(table):
        figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return as_image(figure)


def misses(results: Results, design: str) -> Image.Image:
    """Where in the workspace an attempt fails, from above and from two sides."""
    results.row(design)
    kept = read_json(results.run.design(design).folder / "targets.json")
    points, solved = np.array(kept["p"]), np.array(kept["solved"])
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, (across, up) in zip(figure.subplots(1, 3), ((0, 1), (0, 2), (1, 2)), strict=True):
        axes.scatter(
            points[solved, across], points[solved, up], 6, BLUE, label=f"solved ({solved.sum()})"
        )
        axes.scatter(
            points[~solved, across],
            points[~solved, up],
            14,
            ORANGE,
            marker="x",
            label=f"missed ({(~solved).sum()})",
        )
        axes.set(xlabel=f"{'xyz'[across]} (m)", ylabel=f"{'xyz'[up]} (m)")
        axes.set_aspect("equal", "datalim")
    axes.legend(fontsize=8)
    figure.suptitle(design, fontsize=10, parse_math=False)
    return as_image(figure)


def reader(results: Results, design: str | None = None) -> Any:
    """An attempt's conversation and code, with a list to choose another from in a live notebook."""
    from IPython.display import HTML

    def page(name: str) -> str:
        final = results.run.design(name).folder / "final.py"
        code = final.read_text("utf-8") if final.exists() else None
        return html(
            "conversation",
            name=name,
            row=results.row(name),
            turns=results.conversation(name),
            code=code,
        )

    if not (design := design or results.hardest(solved=True) or next(iter(results.rows), None)):
        return None
    if os.environ.get(BATCH):
        return HTML(page(design))  # type: ignore[no-untyped-call]
    choice, text = (
        ipywidgets.Dropdown(
            options=list(results.rows), value=design, layout={"width": "max-content"}
        ),
        ipywidgets.HTML(page(design)),
    )
    ipywidgets.dlink((choice, "value"), (text, "value"), page)
    return ipywidgets.VBox([choice, text])


def _label(model: str) -> str:
    return BASELINE if model == BUILTIN else model
