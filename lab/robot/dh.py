"""Robots from Denavit-Hartenberg tables, in the standard convention or the modified one."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from lab.errors import RobotError, suggest
from lab.robot.inertia import Inertial, combine, moments_per_kg, volume
from lab.robot.model import WORLD, Joint, JointType, Link, Robot
from lab.robot.pose import Array, Pose, rotation_between, transform, vector
from lab.robot.shapes import Cylinder, Shape, Sphere

Convention = Literal["standard", "modified"]

_ANGLES = ("alpha", "theta", "lower", "upper", "velocity")  # each may also be given as NAME_deg
_NUMBERS = ("a", "d", "effort", "mass", *_ANGLES, *(f"{name}_deg" for name in _ANGLES))
_SETTINGS = ("joints", "convention", "name", "tool")
_DENSITY = 2700.0  # kg/m³, of aluminium: for links whose mass is not given
_ROD_COLOR, _HUB_COLOR = (0.75, 0.77, 0.8, 1.0), (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class _Row:
    name: str
    type: JointType
    a: float = 0.0
    alpha: float = 0.0
    d: float = 0.0
    theta: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf
    effort: float = 0.0
    velocity: float = 0.0
    mass: float | None = None

    @property
    def along_x(self) -> Array:
        return Pose((self.a, 0.0, 0.0), (self.alpha, 0.0, 0.0)).matrix

    @property
    def along_z(self) -> Array:
        return Pose((0.0, 0.0, self.d), (0.0, 0.0, self.theta)).matrix


def robot_from_dh(
    joints: Sequence[Mapping[str, Any]],
    convention: Convention = "standard",
    name: str = "arm",
    tool: Sequence[float] = (0.0, 0.0, 0.0),
) -> Robot:
    """An arm from a table, bolted down at `base_link`, with its tip at `tool0`.

    A row has `a`, `alpha`, `d` and `theta`, which default to zero. The joint's value adds to
    `theta`, or to `d` with `type="prismatic"`. A row may also give `lower`, `upper`, `effort`,
    `velocity`, `name` and the `mass` of the link that it moves; `alpha_deg` and the like take
    degrees. A standard row is Rz(theta) Tz(d) Tx(a) Rx(alpha); a modified one has the last two
    first. `tool` is x, y, z and optionally roll, pitch, yaw, after the last row.

    Shapes and inertias are approximations: rods between the joints, of uniform density.
    """
    if convention not in get_args(Convention):
        remedy = suggest(str(convention), get_args(Convention))
        raise RobotError("the table", f"there is no convention {convention!r}", remedy)
    if isinstance(joints, str | Mapping) or not hasattr(joints, "__len__") or not len(joints):
        raise RobotError("the table", "it has no list of joints", "Give a row for each joint.")
    rows = [_row(given, number) for number, given in enumerate(joints, 1)]
    across = [row.along_x for row in rows]
    across = [np.eye(4), *across] if convention == "standard" else [*across, np.eye(4)]
    along = [*(row.along_z for row in rows), _tool(tool)]
    origins = [first @ second for first, second in zip(across, along, strict=True)]

    names = ["base_link", *(f"link{number}" for number in range(1, len(rows) + 1)), "tool0"]
    size = sum(float(np.linalg.norm(origin[:3, 3])) for origin in origins) or 1.0
    radii = size * np.linspace(0.04, 0.018, len(origins))
    masses = [None, *(row.mass for row in rows)]
    links = map(_link, names, origins, radii.tolist(), masses, strict=False)
    moving = map(_joint, rows, names, names[1:], origins, strict=False)
    return Robot(
        str(name),
        (Link(WORLD), *links, Link(names[-1])),
        (
            Joint("world_mount", "fixed", WORLD, names[0]),
            *moving,
            Joint("tool_mount", "fixed", names[-2], names[-1], Pose.from_matrix(origins[-1])),
        ),
        base="fixed",
    )


def read_dh(data: bytes) -> Robot:
    """An arm from TOML that holds the arguments of `robot_from_dh`."""
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise RobotError("the file", "it is not UTF-8 text", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise RobotError("the file", f"it is not TOML ({error})", "Mend it there.") from None
    for key in table:
        if key not in _SETTINGS:
            raise RobotError("the table", f"{key!r} is not a setting", suggest(key, _SETTINGS))
    return robot_from_dh(**{"joints": [], **table})


def _row(given: Mapping[str, Any], number: int) -> _Row:
    place = f"row {number}"
    if not isinstance(given, Mapping):
        remedy = 'Books order the columns differently, so name them: {"a": 0.4, "alpha_deg": 90}.'
        raise RobotError(place, "its values have no names", remedy)
    kind = given.get("type", "revolute")
    if kind not in (kinds := ("revolute", "prismatic")):
        raise RobotError(place, f"there is no type {kind!r}", suggest(str(kind), kinds))
    numbers: dict[str, float] = {}
    for key, value in given.items():
        if key in ("name", "type"):
            continue
        if key not in _NUMBERS:
            remedy = suggest(str(key), (*_NUMBERS, "name", "type"))
            raise RobotError(place, f"{key!r} is not a column", remedy)
        column = key.removesuffix("_deg")
        if column in numbers:
            raise RobotError(place, f"{column} is given twice", "Keep radians or degrees.")
        if column != key and kind == "prismatic" and column not in ("alpha", "theta"):
            raise RobotError(place, f"a prismatic joint has no {key}", f"Give {column} in metres.")
        numbers[column] = _number(value, place, key) * (1.0 if column == key else math.pi / 180)
    limited = "lower" in numbers, "upper" in numbers
    if not all(limited) and (any(limited) or kind == "prismatic"):
        raise RobotError(place, "it lacks a limit", "Give both lower and upper.")
    row = _Row(
        str(given.get("name", f"joint{number}")), kind if any(limited) else "continuous", **numbers
    )
    if row.lower > row.upper:
        raise RobotError(place, "its lower limit is above its upper", "Swap them.")
    if row.mass is not None and row.mass <= 0:
        raise RobotError(place, f"its mass is {row.mass:g}", "Give a mass above zero, or none.")
    return row


def _number(value: object, place: str, key: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise RobotError(place, f"{key} is {value!r}", "Give a finite number.")
    return float(value)


def _tool(tool: Sequence[float]) -> Array:
    if not hasattr(tool, "__len__") or len(tool) not in (3, 6):
        raise RobotError(
            "the tool", f"it is {tool!r}", "Give x, y, z, then perhaps roll, pitch, yaw."
        )
    values = [_number(value, "the tool", "a value") for value in tool] + [0.0] * 3
    return Pose(vector(values[:3]), vector(values[3:6])).matrix


def _joint(row: _Row, parent: str, child: str, origin: Array) -> Joint:
    limits = row.lower, row.upper, row.effort, row.velocity
    return Joint(
        row.name, row.type, parent, child, Pose.from_matrix(origin), (0.0, 0.0, 1.0), *limits
    )


def _link(name: str, next_origin: Array, radius: float, mass: float | None) -> Link:
    """A hub on the joint, and a rod that stops short of the next joint's hub."""
    end = next_origin[:3, 3]
    span = float(np.linalg.norm(end))
    solids: list[tuple[Cylinder | Sphere, Array]] = [(Sphere(radius), np.eye(4))]
    if (length := span - radius) > 0.5 * radius:
        direction = end / span
        upright = rotation_between((0, 0, 1), direction if direction[2] >= 0 else -direction)
        solids.append((Cylinder(0.7 * radius, length), transform(upright, direction * length / 2)))
    density = mass / sum(volume(solid) for solid, _ in solids) if mass else _DENSITY
    parts, shapes = [], []
    for (solid, pose), color in zip(solids, (_HUB_COLOR, _ROD_COLOR), strict=False):
        share = density * volume(solid)
        xx, yy, zz = (share * moments_per_kg(solid)).tolist()
        parts.append((Inertial(share, (xx, yy, zz, 0.0, 0.0, 0.0)), pose))
        shapes.append(Shape(solid, Pose.from_matrix(pose), color))
    collisions = tuple(Shape(shape.geometry, shape.origin) for shape in shapes)
    return Link(name, combine(parts), tuple(shapes), collisions)
