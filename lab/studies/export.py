"""The stage that checks a robot and writes it in each format."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from lab.errors import RobotError
from lab.files import write_json
from lab.robot.export.prepare import Meshes
from lab.robot.export.result import Export
from lab.robot.export.write import Format, default_name, export
from lab.robot.finder import Finder
from lab.robot.model import Robot
from lab.runs.run import Run, step
from lab.runs.typed_text import Typed
from lab.studies.approval import approved_file
from lab.studies.inputs import keep_robot, kept_robot
from lab.studies.params import Reference, StageParams
from lab.validation.check import check
from lab.validation.findings import Findings

load = step(kept_robot)


class ExportParams(StageParams):
    robot: Reference
    to: Annotated[Typed[list[Format]], Field(min_length=1)] = ["urdf", "mjcf", "sdf", "ros2"]  # noqa: RUF012
    base: Literal["auto", "free", "fixed"] = "auto"
    meshes: Meshes = "all"
    repair: bool = False
    packages: Typed[list[Reference]] = []  # noqa: RUF012 (pydantic copies it)
    xacro_args: Typed[dict[str, str | bool | int | float]] = {}  # noqa: RUF012

    def preflight(self) -> None:
        Finder(approved_file(self.robot).parent, self.packages)

    def keep_inputs(self, run: Run) -> None:
        keep_robot(run, self.robot, packages=self.packages, xacro_args=self.xacro_args)


@dataclass(frozen=True, repr=False)
class Exports:
    written: dict[str, Export]
    refused: dict[str, str]  # the reason, by format

    def __repr__(self) -> str:
        refusals = [f"Refused {to}: {reason}" for to, reason in self.refused.items()]
        return "\n\n".join([*map(repr, self.written.values()), *refusals])


@step
def export_all(run: Run, robot: Robot) -> tuple[Findings, Exports]:
    """A format that the robot cannot be written in is a result, and stops no other."""
    params, folder = ExportParams.of(run), run.folder / "exports"
    base = None if params.base == "auto" else params.base
    findings, exports = check(robot, base), Exports({}, {})
    options: dict[str, Any] = {"base": base, "meshes": params.meshes, "repair": params.repair}
    for to in dict.fromkeys(params.to):
        try:
            out = folder / to / default_name(robot, to)
            exports.written[to] = export(robot, to, out, overwrite=True, **options)
        except RobotError as fault:
            exports.refused[to] = str(fault)
    report: dict[str, Any] = {
        "findings": list(map(asdict, findings)),
        "exports": {to: done.summary(run.folder) for to, done in exports.written.items()},
        "refused": exports.refused,
    }
    write_json(folder / "report.json", report)
    run.record("exported", **report)
    metrics: dict[str, Any] = {"outcome": "not_passed" if exports.refused else "passed"}
    metrics |= {"errors": len(findings.errors), "warnings": len(findings.warnings)}
    metrics |= {to: done.summary(run.folder)["path"] for to, done in exports.written.items()}
    run.update(metrics=metrics | {to: f"refused: {why}" for to, why in exports.refused.items()})
    return findings, exports
