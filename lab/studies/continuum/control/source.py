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
from lab.studies.continuum.task import Task, load_task, task_names
from lab.studies.params import Route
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
    origin: str  # where it was taken from
    designer: str = UNKNOWN
    reviewed: bool = False  # whether its run asked for review

    @property
    def digest(self) -> str:
        return hashlib.sha256((self.task.digest + self.text).encode()).hexdigest()

    def save(self, folder: Path) -> None:
        self.task.save(folder)
        write_file(folder / _KEPT[self.route], self.text)
        about = {name: getattr(self, name) for name in ("route", "origin", "designer", "reviewed")}
        write_json(folder / "source.json", about)

    @classmethod
    def saved_in(cls, folder: Path) -> Source:
        about = read_json(folder / "source.json")
        return cls(Task.saved_in(folder), read_text(folder / _KEPT[about["route"]]), **about)


def find_source(design: str, task: str = "", dimensions: Mapping[str, float] = {}) -> Source:
    """`task` and `dimensions` replace the design's own."""
    path = locate(design).resolve()
    if not path.exists():
        if design not in task_names():
            hint = suggest(design, task_names())
            raise ParameterError(f"There is no run, design, file or task {design!r}. {hint}")
        spec = builtin_spec(load_task(design, {} if task else dimensions))
        own = load_task(task or design, dimensions)
        return Source(own, json.dumps(spec, indent=1), "spec", design, BUILTIN)
    if (path / "summary.json").is_file():
        path = _first_design(Run.open(path))
    for folder in (path, *path.parents):
        if folder.parent.name == "designs" and (folder.parents[1] / "input/task.json").is_file():
            source = _in_a_run(path, folder, run := Run.open(folder.parents[1]))
            if task:
                return replace(source, task=load_task(task, dimensions))
            return replace(source, task=_resized(run, source.task, dimensions))
    if path.is_dir() or path.suffix.lower() not in (".json", ".xml"):
        raise ParameterError(
            f"{design} is no continuum design. Name a design_continuum run, one of its designs, "
            "a spec (.json), a robot's MJCF (.xml) or a task."
        )
    if not task:
        raise ParameterError(f"{path.name} is a robot alone. Say what it is for, with `task`.")
    return Source(load_task(task, dimensions), read_text(path), _route(path), path.name)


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
    present = [folder / name for name in _AS_MADE if (folder / name).is_file()]
    edited = [file for file in present if not _as_made(file)]
    if path.is_dir() and path != folder:
        raise ParameterError(f"{path.name} is a part of {folder.name}. Name the design, or a file.")
    named = path.is_file() and path != folder / "final.xml"
    if not named and not present:
        raise ParameterError(f"{folder.name} of {run.folder.name} never got as far as a robot.")
    file = path if named else (edited or present)[0]
    as_made = file in present and not edited
    result = read_json(folder / "result.json") if (folder / "result.json").is_file() else {}
    if reviewed := _asks_for_review(run):
        final = folder / "final.xml"
        approved_file(final if final in present else folder)
        # A training run keeps an approved design only if it trained one.
        if not as_made or result.get("trials") == 0:
            raise NotApproved(f"{folder.name} was changed, and this version is not approved.")
    if not named and (folder / "final.xml" in edited or len(edited) > 1):
        raise ParameterError(
            f"{' and '.join(each.name for each in edited)} of {folder.name} changed after the run. "
            "The robot is put in its scene afresh, so name spec.json or robot.xml."
        )
    designer = result.get("designer", run.summary["model"]) if as_made else UNKNOWN
    task, origin = Task.saved_in(run.folder / "input"), f"{run.folder.name}/{folder.name}"
    return Source(task, read_text(file), _route(file), origin, designer, reviewed)


def _asks_for_review(run: Run) -> bool:
    """A training run inherits that from the run of its design."""
    kept = run.folder / "input/source.json"
    return bool(run.params.get("review") or (kept.is_file() and read_json(kept)["reviewed"]))


def _as_made(file: Path) -> bool:
    """Whether it is as the round that made final.xml left it. With no rounds kept, it is."""

    def same(one: Path, other: Path) -> bool:
        return one.is_file() and other.is_file() and read_text(one) == read_text(other)

    rounds = sorted(file.parent.glob("round_*"))
    last = [each for each in rounds if same(each / "integrated.xml", file.with_name("final.xml"))]
    return not rounds or any(same(each / _AS_MADE[file.name], file) for each in last or rounds)


def _resized(run: Run, own: Task, dimensions: Mapping[str, float]) -> Task:
    """A run's copy has its dimensions filled in, so only the task's own files can be resized."""
    if not dimensions:
        return own
    files = {"task": run.params.get("task") or own.name, "scene": run.params.get("scene", "")}
    try:
        again = load_task(dimensions=own.dimensions, **files)
    except ParameterError:
        again = None
    if not again or again.model_copy(update={"objective": own.objective}).digest != own.digest:
        raise ParameterError(
            f"The files that the task of {run.folder.name} came from have changed or are unknown. "
            "To change its dimensions, name the task's file with `task`."
        )
    return load_task(dimensions=own.dimensions | dict(dimensions), **files)
