"""A task: an objective, a scene, a base, limits on the robot and a success test, from files."""

import hashlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self
from xml.etree import ElementTree

import numpy as np
from pydantic import Field, model_validator

from lab.errors import ParameterError, RobotError, suggest
from lab.files import read_json, read_text, write_file, write_json
from lab.robot.pose import Array
from lab.robot.xml_tree import parse_xml
from lab.runs.typed_text import Settings, read_yaml, validate
from lab.studies.continuum.expressions import fill, without_braces
from lab.studies.continuum.scene import Scene
from lab.studies.continuum.success import AnyTest
from lab.studies.continuum.success.base import Positive
from lab.workspace import locate

BUNDLED = Path(__file__).with_name("tasks")
CATEGORIES = ("reaching", "grasping", "locomotion", "manipulation")
Axis = Literal["x", "y", "z"]
AXES: tuple[Axis, ...] = ("x", "y", "z")
Vector = tuple[float, float, float]
Spread = Annotated[float, Field(ge=0, lt=1)]


class Limits(Settings):
    size: Positive  # between the robot's two furthest points
    mass: Positive
    tendons: Annotated[int, Field(ge=1, le=48)]
    tendon_force: Positive


class Launch(Settings):
    """The target's velocity at the start. Trials turn it about z by up to `spread_deg`."""

    speed: Positive
    direction: Vector
    spread_deg: float = 0.0


class Variation(Settings):
    """How far trials differ from the scene as drawn, each way."""

    bodies: dict[str, Vector] = Field(default_factory=dict)
    start: Vector = (0.001, 0.001, 0.001)
    yaw_deg: float = 0.0
    friction: Spread = 0.15
    mass: Spread = 0.1  # of the target


class _Dimensions(Settings):
    dimensions: dict[str, float]


class Task(_Dimensions):
    name: str
    category: str
    objective: Annotated[str, Field(min_length=1, max_length=10_000)]
    scene: Annotated[str, Field(repr=False)]  # MJCF, with its dimensions filled in
    base: Literal["fixed", "sliding", "free"]
    slides: dict[Axis, tuple[float, float]] = Field(default_factory=dict)
    limits: Limits
    duration: Annotated[float, Field(gt=0, le=600)]
    success: AnyTest
    launch: Launch | None = None
    variation: Variation = Variation()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.slides) != (self.base == "sliding"):
            raise ValueError("a sliding base needs `slides`, and no other base has them")
        if any(not low <= 0 <= high or low == high for low, high in self.slides.values()):
            raise ValueError("each slide's range runs from low to high, and includes 0")
        if (self.base == "free") != (self.success.kind == "travel"):
            raise ValueError("a free base and the success kind `travel` go together")
        if getattr(self.success, "hold", 0) >= self.duration:
            raise ValueError("`duration` must be longer than the success test's `hold`")
        if self.launch and not any(self.launch.direction):
            raise ValueError("the launch has no direction")
        return self

    @cached_property
    def layout(self) -> Scene:
        """The scene compiled, with no robot in it."""
        return Scene.of(self)

    @property
    def travel(self) -> Array:
        """The carriage's least and greatest offsets along x, y and z."""
        return np.array([self.slides.get(axis, (0.0, 0.0)) for axis in AXES]).T

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def save(self, folder: Path) -> None:
        write_file(folder / "objective.txt", self.objective + "\n")
        write_file(folder / "environment.xml", self.scene + "\n")
        write_json(folder / "task.json", self.model_dump(exclude={"objective", "scene"}))

    @classmethod
    def saved_in(cls, folder: Path) -> Task:
        texts = {"objective": folder / "objective.txt", "scene": folder / "environment.xml"}
        values = {name: read_text(path).strip() for name, path in texts.items()}
        return validate(cls, read_json(folder / "task.json") | values, str(folder))


def task_names() -> list[str]:
    """The bundled tasks, by category."""
    categories = {file.stem: read_yaml(file)["category"] for file in BUNDLED.glob("*.yaml")}
    return sorted(categories, key=lambda name: (CATEGORIES.index(categories[name]), name))


def load_task(
    task: str | Path,
    dimensions: Mapping[str, float] | None = None,
    objective: str = "",
    scene: str | Path = "",
) -> Task:
    """A bundled task or a task file. An objective (text or a file) or a scene replaces its own."""
    file = task_file(task)
    values = read_yaml(file, without_braces)
    sizes = validate(_Dimensions, {"dimensions": values.pop("dimensions", None) or {}}, file.name)
    sized = _resized(sizes.dimensions, dimensions or {}, file.stem)
    if not scene and not isinstance(values.get("scene"), str):
        raise ParameterError(f"{file.name} names no scene. Add a line `scene: FILE.xml`.")
    values = fill(values, sized, file.name)
    values["scene"] = _scene_xml(locate(scene) if scene else file.parent / values["scene"], sized)
    if objective:
        values["objective"] = _objective(objective, Path())
    elif isinstance(values.get("objective"), str):
        values["objective"] = _objective(values["objective"], file.parent)
    loaded = validate(Task, {"name": file.stem, "dimensions": sized} | values, file.name)
    _ = loaded.layout  # a faulty scene is refused now, not held against a design
    return loaded


def task_file(task: str | Path) -> Path:
    if str(task) in (names := sorted(file.stem for file in BUNDLED.glob("*.yaml"))):
        return BUNDLED / f"{task}.yaml"
    if not os.path.isfile(path := locate(task)):  # noqa: PTH113 (it raises for no name)
        raise ParameterError(f"There is no task or file {str(task)!r}. {suggest(str(task), names)}")
    return path


def _resized(own: dict[str, float], given: Mapping[str, float], task: str) -> dict[str, float]:
    for name in given:
        if name not in own:
            raise ParameterError(f"{task} has no dimension {name!r}. {suggest(name, own)}")
    return validate(_Dimensions, {"dimensions": own | dict(given)}, task).dimensions


def _objective(text: str, folder: Path) -> str:
    """One word that ends as a text file's name does is a file. Anything else is the objective."""
    path = locate(folder / text) if text.lower().endswith((".txt", ".md")) else None
    is_file = path and (len(text.split()) == 1 or os.path.isfile(path))  # noqa: PTH113
    return read_text(path) if path and is_file else text


def _scene_xml(path: Path, dimensions: Mapping[str, float]) -> str:
    try:
        root = parse_xml(read_text(path))
    except RobotError as error:
        raise ParameterError(f"{path.name}, {error}") from None
    for node in root.iter():
        if node.tag == "plugin" or any(name.startswith("file") for name in node.attrib):
            raise ParameterError(
                f"{path.name}: <{node.tag}> loads a file or plugin. A run keeps its scene as one "
                "file, so write it out there, with meshes as `vertex` lists."
            )
        node.attrib.update(fill(node.attrib, dimensions, path.name))
    return ElementTree.tostring(root, "unicode")
