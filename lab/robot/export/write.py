"""Export: prepare the robot, draft every file, check them, and only then write."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

from lab.errors import LabError, RobotError, require_known
from lab.files import write_file
from lab.robot.export.mjcf_file import mjcf_file
from lab.robot.export.parts import parts
from lab.robot.export.prepare import Meshes, Prepared, prepare
from lab.robot.export.result import Draft, Export
from lab.robot.export.ros2 import package_name, ros2_package
from lab.robot.export.sdf_file import sdf_file
from lab.robot.export.urdf_file import urdf_file
from lab.robot.finder import Folders
from lab.robot.load import load_robot
from lab.robot.mesh_file import file_stem
from lab.robot.model import Base, Robot

Format = Literal["urdf", "mjcf", "sdf", "ros2", "stl", "obj"]
_ONE_FILE = {"urdf": (urdf_file, ".urdf"), "mjcf": (mjcf_file, ".xml"), "sdf": (sdf_file, ".sdf")}


def export(
    robot: Robot | str | os.PathLike[str],
    to: Format,
    out: str | os.PathLike[str],
    *,
    base: Base | None = None,
    meshes: Meshes = "all",
    repair: bool = False,
    overwrite: bool = False,
    packages: Folders = (),
    xacro_args: Mapping[str, object] | None = None,
) -> Export:
    """Write a robot to `out`, and report whatever was changed, added or left out."""
    require_known("format", to, get_args(Format))
    require_known("choice of meshes", meshes, get_args(Meshes))
    require_known("base", base or "free", get_args(Base))
    source = load_robot(robot, packages, xacro_args)
    path = Path(out).expanduser()
    if to in _ONE_FILE and (path.is_dir() or not path.suffix):
        path /= default_name(source, to)
    prepared = prepare(source, base, meshes, repair)
    draft = _draft(prepared, to, path)
    for difference in draft.comparison:
        if not difference.ok:
            cause = f"loaded again, the export differs at {difference.place!r} in {difference}"
            raise RobotError(f"robot {source.name!r}", cause, "Nothing was written.")
    folder = path.parent if to in _ONE_FILE else path
    files = {folder / name: content for name, content in draft.files.items()}
    _require_room(path, files, overwrite)
    for file, content in reversed(files.items()):  # the main file last, once its meshes are there
        write_file(file, content)
    stance, notes, comparison = prepared.stance, tuple(draft.notes), tuple(draft.comparison)
    return Export(
        to,
        path,
        (*files,),
        prepared.robot,
        source.mass,
        stance.base,
        stance.reason,
        notes,
        comparison,
    )


def default_name(robot: Robot, to: str) -> str:
    """The file or folder for an export that is given only a place."""
    if to == "ros2":
        return package_name(robot.name.removesuffix("_description") + "_description")
    return file_stem(robot.name) + (_ONE_FILE[to][1] if to in _ONE_FILE else f"_{to}")


def _draft(prepared: Prepared, to: Format, path: Path) -> Draft:
    if to in _ONE_FILE:
        return _ONE_FILE[to][0](prepared, path.name, f"{file_stem(path.stem)}_meshes")
    return ros2_package(prepared, path.resolve().name) if to == "ros2" else parts(prepared, to)


def _require_room(path: Path, files: Mapping[Path, bytes], overwrite: bool) -> None:
    for file in files:
        blocked = [each for each in file.parents if each.is_file()] + [file] * file.is_dir()
        if blocked:
            raise LabError(f"{blocked[0]} is in the way of {file}. Choose another --out.")
    # Exports in one folder may share a mesh.
    taken = [file for file, new in files.items() if file.exists() and file.read_bytes() != new]
    if path.is_file() or (path.is_dir() and any(path.iterdir())):
        taken.insert(0, path)
    if taken and not overwrite:
        raise LabError(f"{taken[0]} exists. Choose another --out, or replace it with --overwrite.")
