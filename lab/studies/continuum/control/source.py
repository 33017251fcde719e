"""The design that a training run is given: a run, one of its designs, a file, or a task's name."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lab.errors import ParameterError, suggest
from lab.files import read_json, read_text, write_file, write_json
from lab.llm.settings import BUILTIN
from lab.runs.run import Run
from lab.studies.approval import NotApproved, approved_file
from lab.studies.continuum.builtin.designer import builtin_spec
from lab.studies.continuum.params import Route
from lab.studies.continuum.task import Task, load_task, task_names
from lab.workspace import locate

UNKNOWN = "unknown"
_KEPT: dict[Route, str] = {"spec": "design.json", "xml": "design.xml"}
# Each file of a design's folder, and its name in the round that made it.
_AS_MADE = {"spec.json": "spec.json", "robot.xml": "generated.xml", "final.xml": "integrated.xml"}


@dataclass(frozen=True)
class Source:
    task: Task
    text: str  # a spec, or the robot alone as MJCF
    route: Route
    designer: str = UNKNOWN
    reviewed: bool = False  # whether its run asked for review

    @property
    def digest(self) -> str:
        return hashlib.sha256((self.task.digest + self.text).encode()).hexdigest()

    def save(self, folder: Path) -> None:
        self.task.save(folder)
        write_file(folder / _KEPT[self.route], self.text)
        about = {"route": self.route, "designer": self.designer, "reviewed": self.reviewed}
        write_json(folder / "source.json", about)

    @classmethod
    def saved_in(cls, folder: Path) -> "Source":
        about = read_json(folder / "source.json")
        return cls(Task.saved_in(folder), read_text(folder / _KEPT[about["route"]]), **about)


def find_source(design: str, task: str = "", dimensions: Mapping[str, float] = {}) -> Source:
    """`task` and `dimensions` replace the design's own."""
    path = locate(design).resolve()
    if not path.exists():
        if design not in task_names():
            hint = suggest(design, task_names())
            raise ParameterError(f"There is no run, design, file or task {design!r}. {hint}")
        own = load_task(task or design, dimensions)
        return Source(own, json.dumps(builtin_spec(own), indent=1), "spec", BUILTIN)
    if (path / "summary.json").is_file():
        path = _first_design(Run.open(path))
    folder = path if path.is_dir() else path.parent
    home = folder.parent.parent
    if folder.parent.name == "designs" and (home / "input/task.json").is_file():
        source, run = _in_a_run(path, folder, Run.open(home)), Run.open(home)
        if not (task or dimensions):
            return source
        return replace(source, task=_varied(run, source.task, task, dimensions))
    if path.is_dir() or path.suffix.lower() not in (".json", ".xml"):
        raise ParameterError(
            f"{design} is no continuum design. Name a design_continuum run, one of its designs, "
            "a spec (.json), a robot's MJCF (.xml) or a task."
        )
    if not task:
        raise ParameterError(f"{path.name} is a robot alone. Say what it is for, with `task`.")
    return Source(load_task(task, dimensions), read_text(path), _route(path))


def _route(file: Path) -> Route:
    return "spec" if file.suffix.lower() == ".json" else "xml"


def _first_design(run: Run) -> Path:
    """The first that passed, or else the first."""
    results = sorted(run.folder.glob("designs/*/result.json"))
    passed = [each for each in results if read_json(each).get("outcome") == "passed"]
    if not passed and run.status != "done":
        raise ParameterError(f"{run.folder.name} is {run.status}. {run.summary['message'] or ''}")
    return (passed or results or [run.folder / "summary.json"])[0].parent


def _in_a_run(path: Path, folder: Path, run: Run) -> Source:
    present = [name for name in _AS_MADE if (folder / name).is_file()]
    edited = [name for name in present if not _as_made(folder / name)]
    own = path.is_file() and path.name != "final.xml"
    reviewed = bool(run.params.get("review"))
    if reviewed:
        approved_file(folder / "final.xml" if "final.xml" in present else run.folder)
        if edited or (own and path.name not in present):
            raise NotApproved(f"{folder.name} was changed after its review.")
    if not own and ("final.xml" in edited or len(edited) > 1):
        raise ParameterError(
            f"{' and '.join(edited)} of {folder.name} changed after the run. The robot is put in "
            "its scene afresh, so name the one file to train: spec.json or robot.xml."
        )
    if not own and not present:
        raise ParameterError(f"{folder.name} of {run.folder.name} never got as far as a robot.")
    file = path if own else folder / (edited or present)[0]
    as_made = file.name in present and file.name not in edited
    designer = run.summary["model"] if as_made else UNKNOWN
    task = Task.saved_in(run.folder / "input")
    return Source(task, read_text(file), _route(file), designer, reviewed)


def _as_made(file: Path) -> bool:
    """Whether a file is as a round left it. With no rounds kept, it is taken to be."""
    made = [read_text(each) for each in file.parent.glob(f"round_*/{_AS_MADE[file.name]}")]
    return not made or read_text(file) in made


def _varied(run: Run, own: Task, task: str, dimensions: Mapping[str, float]) -> Task:
    if task:
        return load_task(task, dimensions)
    named = run.params.get("task") or own.name
    return load_task(named, own.dimensions | dict(dimensions), scene=run.params.get("scene", ""))
