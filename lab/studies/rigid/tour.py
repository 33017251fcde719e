"""The tour's short steps, which carry a design on to kinematics and export."""

import numpy as np

from lab.kinematics.solver import derive_ik
from lab.robot.export.result import Export
from lab.robot.export.write import default_name, export
from lab.runs.run import Run, step
from lab.studies.rigid.arm import find_tool
from lab.studies.rigid.design import Design
from lab.studies.rigid.params import TrialParams
from lab.studies.rigid.report import keep_metrics

TARGETS = 1000
REACHED = 1e-6  # metres


@step
def solve_arm(run: Run, design: Design) -> dict[str, object]:
    """Derive the most jointed limb's inverse kinematics, and try it on points that it can reach."""
    if design.outcome != "passed" or not design.robot.dof:
        return {}
    chain = design.robot.chain(
        design.robot.root, tip := find_tool(design.robot, most_joints=True)[0]
    )
    solver = derive_ik(chain, "position", compiled=False)
    targets = chain.forward(chain.sample(TARGETS, TrialParams.of(run).seed))[:, :3, 3]
    answers = solver.solve(targets)[:, 0]
    errors = np.linalg.norm(chain.forward(np.nan_to_num(answers))[:, :3, 3] - targets, axis=1)
    found = {"tip": tip, "joints": chain.dof, "method": solver.method}
    found["reached"] = float((errors < REACHED).mean())
    run.design().write("solver.py", solver.source)
    keep_metrics(run.design(), {"ik": found})
    return found


@step
def export_design(run: Run, design: Design) -> Export | None:
    if design.outcome != "passed":
        return None
    out = run.folder / "exports/ros2" / default_name(design.robot, "ros2")
    return export(design.robot, "ros2", out, overwrite=True)
