"""A whole stage in one call, with the same steps and run folder as its notebook."""

import os
from collections.abc import Callable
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

    return _whole("design_robot", design.design, params | ({"prompt": prompt} if prompt else {}))


def design_continuum(
    task: str | os.PathLike[str] | None = None, **params: Any
) -> "ContinuumDesigns":
    """Design soft robots for a task. It takes the parameters of the notebook."""
    from lab.studies.continuum import design as continuum

    return _whole("design_continuum", continuum.design, params | ({"task": task} if task else {}))


def train_controller(design: str | os.PathLike[str] | None = None, **params: Any) -> "Training":
    """Train and verify a continuum design. It takes the parameters of the notebook."""
    from lab.studies.continuum.control.stage import train_design

    return _whole("train_controller", train_design, params | ({"design": design} if design else {}))


def solve_ik(robot: Any, **params: Any) -> "Results":
    """Run the IK study on one robot or several. It takes the parameters of the notebook."""
    from lab.studies.ik.study import solve

    return _whole("solve_ik", solve, params | {"robot": robot})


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


def _whole[Result](stage: str, step: Callable[[Run], Result], values: dict[str, Any]) -> Result:
    run = new_run(stage, stage_params(stage, replayed_params(values.get("model")) | values))
    result = step(run)
    run.finish()
    return result
