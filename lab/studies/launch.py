"""From a notebook's name and typed values to a run that is ready to execute."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import create_model

from lab.errors import ParameterError, suggest
from lab.files import write_file
from lab.llm.settings import ADJUSTABLE
from lab.runs.notebooks import Notebook, find_notebook
from lab.runs.run import Run
from lab.runs.typed_text import Settings, Typed, validate
from lab.studies.params import StageParams
from lab.studies.stages import adjust, new_run, params_class, replayed_params, stage_params


@dataclass(frozen=True)
class Launch:
    notebook: Notebook
    params: StageParams
    extras: dict[str, Any]  # those that a user added to the notebook

    def start(self, run_id: str | None = None, sweep: str | None = None) -> Run:
        run = new_run(self.notebook.name, self.params, self.extras, run_id)
        if sweep:
            run.update(sweep=sweep)
        write_file(run.folder / "input/notebook.ipynb", self.notebook.path.read_bytes())
        return run

    def resume(self, run: Run) -> Run:
        values = self.params.model_dump(mode="json") | self.extras
        adjust(run, {name: values[name] for name in ADJUSTABLE if name in values})
        return run


def plan(reference: str | Path, given: Mapping[str, Any]) -> Launch:
    """Check every parameter against the notebook's own, before anything is made or started."""
    notebook = find_notebook(reference)
    defaults = {name: value for name, value in notebook.defaults.items() if name != "run_dir"}
    for name in given:
        if name not in defaults:
            hint = suggest(name, defaults)
            raise ParameterError(f"{notebook.name} has no parameter {name!r}. {hint}")
    replayed = replayed_params(given.get("model", defaults.get("model")))
    inherited = {
        name: value for name, value in replayed.items() if name in defaults and name != "model"
    }
    displaced = params_class(notebook.stage).displaced_by if notebook.stage else {}
    defaults |= {name: "" for name, others in displaced.items() if given.keys() & set(others)}
    return _typed(notebook, defaults | inherited | dict(given))


def plan_resume(run: Run, given: Mapping[str, Any]) -> Launch:
    """The run's own notebook and parameters, with any limits changed."""
    for name in given:
        if name not in ADJUSTABLE or name not in run.params:
            hint = suggest(name, [each for each in ADJUSTABLE if each in run.params])
            raise ParameterError(f"A resumed run cannot change {name!r}. {hint}")
    kept = run.folder / "input/notebook.ipynb"
    notebook = find_notebook(kept if kept.exists() else run.summary["notebook"])
    return _typed(notebook, run.params | dict(given))


def _typed(notebook: Notebook, values: Mapping[str, Any]) -> Launch:
    known = params_class(notebook.stage).model_fields if notebook.stage else {}
    own = {name: value for name, value in values.items() if name in known}
    params = stage_params(notebook.stage, own) if notebook.stage else StageParams()
    others = {name: value for name, value in values.items() if name not in known}
    fields: dict[str, Any] = {name: (_type_of(notebook.defaults.get(name)), ...) for name in others}
    extras = validate(create_model("Extras", __base__=Settings, **fields), others, notebook.name)
    return Launch(notebook, params, extras.model_dump(mode="json"))


def _type_of(default: Any) -> Any:
    """A parameter of the user's own has the type of its default."""
    if isinstance(default, list | tuple):
        return Typed[list[_type_of(default[0]) if default else Any]]  # type: ignore[misc]
    if isinstance(default, dict):
        return Typed[dict[str, _type_of(next(iter(default.values()), None))]]  # type: ignore[misc]
    return Any if default is None else type(default)
