"""The stages by name, and the start of a run for one."""

import json
import os
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lab.errors import ParameterError, require_known
from lab.llm.replay import PREFIX, recorded_run
from lab.llm.settings import ADJUSTABLE
from lab.runs.notebooks import find_notebook
from lab.runs.run import Run
from lab.runs.typed_text import collection, validate
from lab.studies.inputs import input_hashes
from lab.studies.params import StageParams
from lab.workspace import locate, workspace

# Named, not imported: each study takes most of a second to load, and a run needs only its own.
STAGES = {
    "tour": "lab.studies.rigid.params:TourParams",
    "design_robot": "lab.studies.rigid.params:DesignParams",
    "stress_test": "lab.studies.rigid.params:StressParams",
    "export_robot": "lab.studies.export:ExportParams",
    "solve_ik": "lab.studies.ik.params:IkParams",
    "design_suite": "lab.studies.rigid.suite:SuiteParams",
    "design_continuum": "lab.studies.continuum.params:ContinuumParams",
    "train_controller": "lab.studies.continuum.control.params:TrainParams",
}
_started: dict[str, Run] = {}


def params_class(stage: str) -> type[StageParams]:
    require_known("stage", stage, STAGES)
    kind: type[StageParams] = pkgutil.resolve_name(STAGES[stage])
    return kind


def stage_params(stage: str, values: Mapping[str, Any]) -> StageParams:
    return validate(params_class(stage), dict(values), stage)


def replayed_params(model: Any) -> dict[str, Any]:
    """For `replay:RUN`, that run's parameters, which a replay keeps unless told otherwise.

    Models listed beside it get them too, since it can answer only what it was asked.
    """
    whole = isinstance(model, str) and os.path.exists(locate(model.removeprefix(PREFIX)))  # noqa: PTH110
    models = [model] if whole else collection(model)  # a folder's name may hold a comma
    for each in models if isinstance(models, list) else ():
        if isinstance(each, str) and (recorded := recorded_run(each)):
            return recorded.params
    return {}


def new_run(
    name: str,
    params: StageParams,
    extras: Mapping[str, Any] | None = None,
    run_id: str | None = None,
) -> Run:
    params.preflight()
    run = Run.create(name, params.model_dump(mode="json") | dict(extras or {}), run_id)
    with run.working():
        params.keep_inputs(run)
    return run


def start_run(stage: str, run_dir: str | Path | None = None, **values: Any) -> Run:
    """A notebook's run: the one in `run_dir`, or else a new one.

    Running the cell again with the same values gives the same run, so nothing is paid twice.
    """
    if not run_dir and (replayed := replayed_params(values.get("model"))):
        usual = find_notebook(stage).defaults  # a value left as it came is no instruction
        values = replayed | {
            name: value for name, value in values.items() if value != usual.get(name)
        }
    params = stage_params(stage, values)
    stated = params.model_dump(mode="json")
    fixed = {name: value for name, value in stated.items() if name not in ADJUSTABLE}
    if run_dir:
        run = Run.open(run_dir)
        if changed := [
            name for name, value in fixed.items() if run.params.get(name, value) != value
        ]:
            raise ParameterError(
                f"{run.folder.name} was started with another {', '.join(changed)}. "
                "Set run_dir to None for a new run."
            )
    else:
        inputs = [*input_hashes(params, fixed), params.inputs_digest()]
        key = json.dumps([str(workspace()), stage, fixed, inputs])
        if key not in _started or not _started[key].folder.exists():
            _started[key] = new_run(stage, params)
        run = _started[key]
    adjust(run, {name: stated[name] for name in ADJUSTABLE if name in stated})
    return run


def adjust(run: Run, values: Mapping[str, Any]) -> None:
    """Change a run's limits, and record that."""
    if changed := {name: value for name, value in values.items() if run.params.get(name) != value}:
        with run.working():
            run.update(params=changed)
            run.record("adjusted", **changed)
