"""The files that a run is given: its own copies of them, and hashes that tell when one changed."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lab.errors import RobotError
from lab.files import read_json, write_file, write_json
from lab.robot.load import load_robot, robot_file
from lab.robot.model import Robot
from lab.robot.save import save_urdf, with_copies
from lab.robot.shapes import Mesh
from lab.runs.run import Run, RunError
from lab.studies.params import StageParams
from lab.workspace import locate


def keep_robot(run: Run, reference: str, **reading: Any) -> None:
    """Copy a robot's file as it is. If it needs other files, keep a copy that stands alone too."""
    file = robot_file(reference)
    write_file(run.folder / "input/robot" / file.name, file.read_bytes())
    run.update(hashes={"robot": _hash(file.read_bytes())})
    try:
        robot = load_robot(file, **reading)
    except RobotError:
        if file.suffix.lower() in (".xacro", ".json"):
            raise  # away from the files that it names, the copy would fail for another reason
        return  # the step that reads the copy reports it
    if _needs_others(file, robot):
        whole = save_urdf(robot, run.folder / "input/robot/with_meshes" / f"{file.stem}.urdf")
        write_json(run.folder / "input/unread.json", robot.unread)  # which that copy lacks
        run.update(hashes={"robot": _hash(whole.read_bytes())})  # it names meshes by their content


def kept_robot(run: Run) -> Robot:
    """The run's own copy of the robot that it was given."""
    folder = run.folder / "input/robot"
    found = [*folder.glob("with_meshes/*"), *folder.glob("*")]
    files = [path for path in found if path.is_file() and path.suffix != ".tmp"]  # left by a kill
    if not files:
        raise RunError(f"{folder} holds no robot.")
    robot, unread = load_robot(files[0]), run.folder / "input/unread.json"
    return replace(robot, unread=tuple(read_json(unread))) if unread.exists() else robot


def indirect_hash(
    file: Path, meshes: bool, packages: tuple[str, ...], xacro_args: tuple[tuple[str, Any], ...]
) -> str:
    """Of a robot with the meshes and xacro includes that its file names; empty if it names none."""
    try:
        robot = load_robot(file, packages, dict(xacro_args))
    except RobotError:
        return ""  # its run will say what is wrong
    robot = robot if meshes else robot.with_shapes(lambda _: None)
    if not _needs_others(file, robot):
        return ""
    return _hash(with_copies(robot, "meshes")[0].to_urdf().encode())


def input_hashes(
    params: StageParams, values: Mapping[str, Any], indirect: Callable[..., str] = indirect_hash
) -> list[str]:
    """Of every file that a run with these values would read."""
    hashes = [_hash(file.read_bytes()) for file in _files(values)]
    if not hashes:
        return []
    reading = tuple(_texts(values.get("packages"))), tuple((values.get("xacro_args") or {}).items())
    robots = map(robot_file, _texts(values.get("robot")))
    others = [indirect(file, params.uses_meshes, *reading) for file in robots]
    return [*hashes, *filter(None, [params.inputs_digest(), *others])]


def _files(values: Mapping[str, Any]) -> Iterator[Path]:
    for name, value in sorted(values.items()):
        for each in _texts(value):
            path = robot_file(each) if name == "robot" else locate(each)
            finals = sorted(path.glob("**/final.xml")) if name == "design" else []
            yield from filter(os.path.isfile, [path, *finals])  # any text may stand here


def _texts(value: Any) -> list[str]:
    every = value if isinstance(value, list) else [value]
    return [each for each in every if isinstance(each, str) and each and "\0" not in each]


def _needs_others(file: Path, robot: Robot) -> bool:
    return file.suffix.lower() == ".xacro" or any(
        (isinstance(shape.geometry, Mesh) and not shape.missing) or shape.texture
        for _, shape in robot.shapes()
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
