"""A whole stage in one call, with the same steps and run folder as its notebook."""

import os
from typing import TYPE_CHECKING, Any

from lab.runs.run import Run
from lab.studies.stages import new_run, replayed_params, stage_params

if TYPE_CHECKING:  # each function loads only its own study
    from lab.studies.continuum.control.stage import Training
    from lab.studies.continuum.design import ContinuumDesigns
    from lab.studies.ik.results import Results
    from lab.studies.rigid.design import Design


def design_robot(prompt: str = "", **params: Any) -> "Design":
    """Design or change a robot. It takes the parameters of the notebook `design_robot`."""
    from lab.studies.rigid import design

    values = replayed_params(params.get("model")) | params | ({"prompt": prompt} if prompt else {})
    run = new_run("design_robot", stage_params("design_robot", values))
    result = design.design(run)
    run.finish()
    return result


def design_continuum(
    task: str | os.PathLike[str] | None = None, **params: Any
) -> "ContinuumDesigns":
    """Design soft robots for a task. It takes the parameters of the notebook."""
    from lab.studies.continuum import design as continuum

    values = replayed_params(params.get("model")) | params | ({"task": task} if task else {})
    run = new_run("design_continuum", stage_params("design_continuum", values))
    designs = continuum.design(run)
    run.finish()
    return designs


def train_controller(design: str | os.PathLike[str] | None = None, **params: Any) -> "Training":
    """Train and verify a continuum design. It takes the parameters of the notebook."""
    from lab.studies.continuum.control.stage import train_design

    values = replayed_params(params.get("model")) | params | ({"design": design} if design else {})
    run = new_run("train_controller", stage_params("train_controller", values))
    training = train_design(run)
    run.finish()
    return training


def solve_ik(robot: Any, **params: Any) -> "Results":
    """Run the IK study on one robot or several. It takes the parameters of the notebook."""
    from lab.studies.ik.study import solve

    values = replayed_params(params.get("model")) | params | {"robot": robot}
    run = new_run("solve_ik", stage_params("solve_ik", values))
    results = solve(run)
    run.finish()
    return results


def stress_test(robot: str | os.PathLike[str], **params: Any) -> Run:
    """Check and simulate a file, bundled robot, run or design. The summary holds the results."""
    from lab.studies.rigid import stress

    run = new_run("stress_test", stage_params("stress_test", params | {"robot": robot}))
    _, trials = stress.stress(run, stress.load(run))
    stress.advise(run, trials, stress.exercise(run, trials))
    return run.finish()


def export_robot(robot: str | os.PathLike[str], **params: Any) -> Run:
    """Check a robot and write it in each format, under the run's exports/."""
    from lab.studies import export

    run = new_run("export_robot", stage_params("export_robot", params | {"robot": robot}))
    export.export_all(run, export.load(run))
    return run.finish()
