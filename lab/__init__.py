"""Design robots with language models, and see whether physics agrees."""

import importlib
import sys
from typing import Any

__version__ = "0.1.0"

# Each public name and its module, imported on first use so that `import lab` is instant.
_HOMES = {
    "robot_from_dh": "lab.robot.dh",
    "derive_ik": "lab.kinematics.solver",
    "LabError": "lab.errors",
    "Run": "lab.runs.run",
    "Studio": "lab.ui.studio.app",
    "View": "lab.ui.view",
    "compare": "lab.ui.view",
    "view_ik": "lab.ui.view",
    "add_to_library": "lab.studies.rigid.library",
    "export_dataset": "lab.studies.rigid.dataset",
    "check": "lab.validation.check",
    "compile_spec": "lab.robot.spec.compiler",
    "decide": "lab.runs.review",
    "design_continuum": "lab.studies.oneshot",
    "load_task": "lab.studies.continuum.task",
    "design_robot": "lab.studies.oneshot",
    "export": "lab.robot.export.write",
    "export_robot": "lab.studies.oneshot",
    "repair": "lab.robot.repair",
    "arm_test": "lab.studies.rigid.arm",
    "leaderboard": "lab.studies.rigid.leaderboard",
    "move": "lab.sim.mobility.score",
    "race": "lab.sim.mobility.race",
    "suggestions": "lab.studies.rigid.suggestions",
    "tune_body": "lab.studies.rigid.cotune",
    "load_runs": "lab.runs.tables",
    "save_csv": "lab.runs.tables",
    "paper_figures": "lab.ui.paper.save",
    "explore": "lab.ui.paper.explore",
    "picture": "lab.sim.picture",
    "score_ik": "lab.studies.ik.score",
    "show": "lab.ui.displays",
    "simulate": "lab.sim.trial",
    "solve_ik": "lab.studies.oneshot",
    "start_run": "lab.studies.stages",
    "stress_test": "lab.studies.oneshot",
    "train_controller": "lab.studies.oneshot",
    "make_env": "lab.studies.continuum.control.env",
    "train_ppo": "lab.studies.continuum.control.ppo",
    "Robot": "lab.robot.model",
    "load_robot": "lab.robot.load",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lab' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    importlib.import_module("lab.ui").register_displays(_shell)
