"""What one design is asked to be: the words, and the robot to change if there is one."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.files import read_json, read_text, write_file, write_json
from lab.llm.templates import render
from lab.robot.load import robot_file
from lab.robot.model import Robot
from lab.runs.run import Run
from lab.studies.inputs import keep_robot, kept_robot
from lab.studies.rigid.editing.edits import read_edits, unmet_edits
from lab.studies.rigid.expectations import stated_in
from lab.studies.rigid.library import compact_urdf
from lab.validation.findings import Finding


@dataclass(frozen=True)
class Parent:
    robot: Robot
    spec: str | None
    lineage: list[dict[str, Any]]  # its forebears and itself, the oldest first


@dataclass(frozen=True)
class Brief:
    prompt: str = ""  # the user's own words
    description: str = ""  # a vision model's
    parent: Parent | None = field(default=None, repr=False)

    @property
    def request(self) -> str:
        return "\n\n".join(filter(None, [self.prompt, self.description]))

    def route(self, asked: str) -> str:
        """A robot that has no spec can only be changed as XML."""
        return "xml" if self.parent and not self.parent.spec else asked

    def opening(self, route: str, examples: list[dict[str, str]], plan_mounts: bool) -> str:
        parent, language = self.parent, "json" if route == "spec" else "xml"
        current = parent and (
            parent.spec if route == "spec" else compact_urdf(parent.robot.to_urdf())
        )
        values = {
            "language": language,
            "examples": examples,
            "current": current,
            "request": self.request,
        }
        return render(
            __file__,
            "request.md",
            plan_mounts=plan_mounts and route == "xml" and not parent,
            **values,
        )

    def unmet(self, robot: Robot) -> Iterator[Finding]:
        """Where a robot departs from the user's words. A description is too loose to hold it to."""
        if self.parent:
            return unmet_edits(read_edits(self.prompt)[0], self.parent.robot, robot)
        return stated_in(self.prompt).unmet(robot)


def keep_parent(run: Run, reference: str) -> None:
    keep_robot(run, reference)
    file = robot_file(reference)
    about = read_json(file.with_name("design.json")) if _is_design(file) else {}
    source = f"{file.parents[2].name}/{file.parent.name}" if about else file.name
    itself = {
        "source": source,
        "request": about.get("request"),
        "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
    }
    write_json(run.folder / "input/lineage.json", [*about.get("lineage", []), itself])
    if (spec := file.with_suffix(".json")).exists() and (about or spec == file):
        write_file(run.folder / "input/parent_spec.json", spec.read_bytes())


def kept_parent(run: Run) -> Parent:
    spec = run.folder / "input/parent_spec.json"
    text = read_text(spec).strip() if spec.exists() else None
    return Parent(kept_robot(run), text, read_json(run.folder / "input/lineage.json"))


def _is_design(file: Path) -> bool:
    return file.name == "final.urdf" and file.with_name("design.json").exists()
