"""The workspace's robots, ranked by their mobility score."""

from statistics import fmean
from typing import Any

import pandas as pd

from lab.errors import require_known
from lab.runs.run import stored_runs
from lab.sim.terrain import TERRAINS

COLUMNS = (
    *("robot", "mobility", "distance_m", "cost_of_transport", "stability"),
    *("terrains", "rollouts", "engines", "run_id"),
)


def leaderboard(terrain: str | None = None) -> pd.DataFrame:
    """A row for each finished run that measured mobility, the best first.

    With no `terrain`, mobility and distance are means over all four, and one that was not tried
    counts as zero, so that nothing gains by skipping the stairs.
    """
    if terrain is not None:
        require_known("terrain", terrain, TERRAINS)
    rows: list[dict[str, Any]] = []
    for summary in (run.summary for run in stored_runs()):
        if summary["status"] == "done":
            rows += filter(None, [_row(summary, [terrain] if terrain else list(TERRAINS))])
    table = pd.DataFrame(rows, columns=COLUMNS)
    table = table.sort_values(["mobility", "cost_of_transport"], ascending=[False, True])
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="rank"))


def _row(summary: dict[str, Any], terrains: list[str]) -> dict[str, Any] | None:
    metrics = summary["metrics"]
    if not (tried := [name for name in terrains if name in metrics.get("mobility", {})]):
        return None
    costs = [cost for name in tried if (cost := metrics["cost_of_transport"][name]) is not None]
    return {
        "robot": metrics["robot_name"],
        "mobility": sum(metrics["mobility"][name] for name in tried) / len(terrains),
        "distance_m": sum(metrics["distance_m"][name] for name in tried) / len(terrains),
        "cost_of_transport": fmean(costs) if costs else float("nan"),
        "stability": fmean(metrics["score"][name] for name in tried),
        "terrains": ", ".join(tried),
        "rollouts": metrics["rollouts"],
        "engines": ", ".join(metrics["replayed_in"]),
        "run_id": summary["run_id"],
    }
