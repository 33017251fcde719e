"""What each study's figures show, as tables. Nothing is drawn here."""

import os

from lab.errors import LabError
from lab.runs.tables import load_runs
from lab.studies.charts import continuum, ik, rigid
from lab.studies.charts.chart import Chart, Study
from lab.workspace import artifacts


def charts(folder: str | os.PathLike[str] | None = None) -> list[Chart]:
    """Every chart that the runs under `folder` have data for."""
    table = load_runs(folder, "designs")
    found: list[Chart] = []
    for mark, charts_of in {
        "params.max_joints": ik.solvers,
        "params.plan_mounts": rigid.rigid_designs,
        "params.terrains": rigid.stress_tests,
        "params.designs": continuum.soft_designs,
    }.items():
        if study := Study.among(table, mark):
            found += charts_of(study)
    if "params.design" in table and (
        trained := Study.among(load_runs(folder), "params.design", "metrics.verified")
    ):
        found += continuum.trainings(trained, Study.among(table, "params.designs"))
    if not (found := [chart for chart in found if len(chart.data)]):
        raise LabError(f"There is no finished run to draw in {folder or artifacts()}.")
    return found
