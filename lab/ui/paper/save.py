"""Each chart as files: the figure, its table, its data and the runs that it came from."""

import io
import os
from pathlib import Path
from typing import Any

import matplotlib

from lab.files import write_file, write_json
from lab.runs.tables import save_csv
from lab.studies.charts import charts
from lab.studies.charts.chart import Chart
from lab.ui.paper.draw import STYLE, WIDTHS, draw
from lab.workspace import workspace

# With no date in them, the same runs give the same files.
_FORMATS: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": None}
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}  # after \\, these would be its arguments
)


def paper_figures(
    runs: str | os.PathLike[str] | None = None, out: str | os.PathLike[str] = "figures/paper"
) -> list[Path]:
    """Draw all that the runs in a folder (artifacts/) support. Gives each figure's folder."""
    return [save_chart(chart, workspace() / out / chart.name) for chart in charts(runs)]


def save_chart(chart: Chart, folder: Path) -> Path:
    with matplotlib.rc_context(STYLE):
        for columns in WIDTHS:
            figure = draw(chart, columns)
            for suffix, metadata in _FORMATS.items():
                content = io.BytesIO()
                figure.savefig(content, format=suffix, metadata=metadata)
                write_file(folder / f"{columns}col.{suffix}", content.getvalue())
                figure.set_layout_engine("none")  # laid out once, for every format
    data = chart.data
    if chart.kind in ("pictures", "films"):  # their paths are private
        data = data.drop(columns=["value", "crop"], errors="ignore")
    save_csv(data.reset_index(drop=True), folder / "data.csv")
    about = {"caption": chart.caption, "runs": chart.runs, "left_out": chart.left_out}
    write_json(folder / "about.json", about)
    if chart.kind in ("rates", "values"):
        write_file(folder / "table.tex", latex_table(chart))
    return folder


def latex_table(chart: Chart) -> str:
    rated = chart.kind == "rates"
    lines = [["", "", chart.axis, *["95% interval", "n"] * rated]]
    for row in chart.data.itertuples():
        numbers = (
            [f"{100 * row.value:.1f}", f"{100 * row.low:.1f}--{100 * row.high:.1f}", str(row.n)]
            if rated
            else [f"{row.value:.2f}"]
        )
        lines.append([row.panel, row.label, *numbers])
    head, *body = (" & ".join(cell.translate(_LATEX) for cell in line) + r" \\" for line in lines)
    start = rf"\begin{{tabular}}{{ll{'r' * (len(lines[0]) - 2)}}}"
    return "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", "\\end{tabular}\n"])
