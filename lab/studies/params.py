"""What every stage's parameters have in common."""

import hashlib
import os
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field

from lab.errors import RobotError
from lab.files import read_json, write_file, write_json
from lab.robot.load import load_robot, robot_file
from lab.robot.model import Robot
from lab.robot.save import save_urdf
from lab.robot.shapes import Mesh
from lab.runs.run import Run, RunError
from lab.runs.typed_text import Settings, validate

HOUR_S = 3600.0
Route = Literal["spec", "xml"]
PathText = Annotated[
    str,
    BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value),
]
Reference = Annotated[PathText, Field(min_length=1)]  # to a file, a run or something bundled


class StageParams(Settings):
    # Giving one of the listed parameters clears the notebook's example value for this one.
    displaced_by: ClassVar[dict[str, tuple[str, ...]]] = {}

    @classmethod
    def of(cls, run: Run) -> Self:
        """This stage's share of a run's parameters."""
        own = {name: value for name, value in run.params.items() if name in cls.model_fields}
        return validate(cls, own, run.folder.name)

    def preflight(self) -> None:
        """Raise for whatever can be known to be missing before the run starts."""

    def keep_inputs(self, run: Run) -> None:
        """Copy the files that the parameters name into the run."""

    def inputs_digest(self) -> str:
        """Of the files that it names, so that editing one starts a new run in a live notebook."""
        return ""

    def cost_estimate(self) -> str | None:
        """A sentence for a paid run; None for a free one."""
        return None

    def cell_limit_s(self) -> float:
        """How long a cell may run before it counts as hung."""
        return HOUR_S


def keep_robot(run: Run, reference: str, **reading: Any) -> None:
    """Copy a robot's file as it is. If it needs other files, keep a copy that stands alone too."""
    file = robot_file(reference)
    content, expands = file.read_bytes(), file.suffix.lower() == ".xacro"
    write_file(run.folder / "input/robot" / file.name, content)
    run.update(hashes={"robot": hashlib.sha256(content).hexdigest()})
    try:
        robot = load_robot(file, **reading)
    except RobotError:
        if expands or file.suffix.lower() == ".json":
            raise  # away from the files that it names, the copy would fail for another reason
        return  # the step that reads the copy reports it
    shapes = [shape for _, shape in robot.shapes()]
    if expands or any(
        (isinstance(s.geometry, Mesh) and not s.missing) or s.texture for s in shapes
    ):
        save_urdf(robot, run.folder / "input/robot/with_meshes" / f"{file.stem}.urdf")
        write_json(run.folder / "input/unread.json", robot.unread)  # which that copy lacks


def kept_robot(run: Run) -> Robot:
    """The run's own copy of the robot that it was given."""
    folder = run.folder / "input/robot"
    found = [*folder.glob("with_meshes/*"), *folder.glob("*")]
    files = [path for path in found if path.is_file() and path.suffix != ".tmp"]  # left by a kill
    if not files:
        raise RunError(f"{folder} holds no robot.")
    robot, unread = load_robot(files[0]), run.folder / "input/unread.json"
    return replace(robot, unread=tuple(read_json(unread))) if unread.exists() else robot
