"""Draw LLM-IK's published results beside a re-scoring of them.

Usage: python benchmarks/published_figure.py RESCORED_CSV OUT_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd

from lab.studies.charts.chart import WILSON, Chart, rates
from lab.ui.paper.save import save_chart

PANELS = {
    "published_success_pct": "as published",
    "rescored_1cm_1deg_pct": "re-scored, 1 cm and 1°",
    "rescored_1e6_pct": "re-scored, 1e-6",
}

table = pd.read_csv(sys.argv[1]).rename(columns=PANELS | {"model": "label"})
cases = table.melt("label", [*PANELS.values()], "panel", "percent")
caption = (
    f"Of LLM-IK's {len(table)} attempts on the UR5 (data: Steven Rice, LLM-IK), those that reach "
    "every target, whatever their method. One with no re-scored figure counts as a miss. The "
    f"re-scored rates are the table's, and were not measured with this package. {WILSON}"
)
data = rates(cases.assign(hit=cases.percent == 100))
save_chart(Chart("llm_ik", "rates", "attempts at 100% (%)", caption, data), Path(sys.argv[2]))
