"""The same charts in plotly, to zoom into and to see which run is behind a mark."""

import html
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import plotly.express as px
import plotly.graph_objects as go
from plotly.io.base_renderers import PlotlyRenderer

from lab.files import write_file
from lab.studies.charts import charts
from lab.studies.charts.chart import Chart
from lab.ui.paper.draw import ACROSS, line_styles

# plotly's own display offers to upload the figure, and may fetch its script from the web.
CONFIG = {"showSendToCloud": False, "displaylogo": False, "typesetMath": False}
_ACROSS = 3  # panels


@dataclass(frozen=True)
class Plot:
    """Shows itself in JupyterLab. `figure` is plotly's, to change as you like."""

    figure: go.Figure

    def __repr__(self) -> str:
        return f"<Plot {self.figure.layout.title.text}: it needs JupyterLab, or use save()>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return dict(PlotlyRenderer(CONFIG).to_mimebundle(self.figure.to_dict()))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """As one HTML page that needs no network."""
        return write_file(Path(path), self.figure.to_html(CONFIG, include_plotlyjs=True))


def explore(runs: str | os.PathLike[str] | None = None) -> dict[str, Plot]:
    """By name, each chart of numbers that the runs in a folder (artifacts/) support."""
    numeric = (chart for chart in charts(runs) if chart.kind not in ("pictures", "films"))
    return {chart.name: Plot(_figure(chart)) for chart in numeric}


def _figure(chart: Chart) -> go.Figure:
    data = chart.data.map(_as_text)
    rows = math.ceil(data.panel.nunique() / _ACROSS)
    look = {
        "facet_col": "panel",
        "facet_col_wrap": _ACROSS,
        "facet_row_spacing": 0.35 / rows,
        "hover_data": [name for name in data if name != "panel"],
        "labels": {"value": chart.axis, "cost_usd": ACROSS["costs"], "label": ""},
        "title": chart.name,
        "render_mode": "svg",  # a browser allows only a few WebGL canvases
        "template": "plotly_white",
    }
    if chart.kind == "curves":
        colours = {label: colour for label, (colour, _) in line_styles(data).items()}
        lines = {"color": "label", "line_dash": "label", "line_group": "run_id"}
        figure = px.line(data, "rollouts", "value", color_discrete_map=colours, **lines, **look)
        if chart.pass_mark is not None:
            figure.add_hline(chart.pass_mark, line_width=0.5)
    elif chart.kind == "costs":
        figure = px.scatter(data.assign(value=100 * data.value), "cost_usd", "value", **look)
    else:
        if chart.kind == "rates":
            data[["value", "low", "high"]] *= 100
            look |= {"error_x": data.high - data.value, "error_x_minus": data.value - data.low}
        figure = px.scatter(data, "value", "label", **look)
        figure.update_yaxes(type="category", autorange="reversed")
    tall = 220 if chart.kind in ACROSS else 90 + 24 * data.label.nunique()
    figure.update_layout(height=160 + rows * tall).update_xaxes(showticklabels=True)
    return figure.for_each_annotation(lambda title: title.update(text=title.text.partition("=")[2]))


def _as_text(value: Any) -> Any:
    """plotly reads tags in text, and `%{...}` in what it shows on hovering."""
    return (
        html.escape(value, quote=False).replace("%{", "%&#123;")
        if isinstance(value, str)
        else value
    )
