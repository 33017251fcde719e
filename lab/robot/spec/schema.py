"""What a spec may say. docs/spec.md explains each field."""

import json
from typing import Annotated, Any, Literal, Self

from PIL import ImageColor
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from lab.errors import RobotError, suggest
from lab.strict import Strict

MAX_LINKS = 500
DIRECTIONS = {
    **{"forward": (1, 0, 0), "left": (0, 1, 0), "up": (0, 0, 1)},
    **{"back": (-1, 0, 0), "right": (0, -1, 0), "down": (0, 0, -1)},
    **{"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)},
    **{"-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)},
}
_DIMENSIONS = {
    "box": {"size"},
    "cylinder": {"radius", "length"},
    "capsule": {"radius", "length"},
    "sphere": {"radius"},
    "mesh": {"file"},
}
# Models are not offered meshes, since they can name no file.
_OFFERED = WithJsonSchema({"enum": ["box", "cylinder", "capsule", "sphere"], "type": "string"})


def _named_direction(value: Any) -> Any:
    if isinstance(value, str) and value not in DIRECTIONS:
        raise ValueError(f"{value!r} is not a direction. {suggest(value, DIRECTIONS)}")
    return DIRECTIONS[value] if isinstance(value, str) else value


def _unit(value: tuple[float, float, float]) -> tuple[float, ...]:
    if not (length := sum(each**2 for each in value) ** 0.5):
        raise ValueError("a direction cannot be zero")
    return tuple(each / length for each in value)


def _known_color(name: str) -> str:
    ImageColor.getrgb(name)
    return name


Length = Annotated[float, Field(ge=1e-4, le=100)]
Mass = Annotated[float, Field(ge=1e-6, le=1e6)]
Positive = Annotated[float, Field(gt=0, le=1e9)]
Count = Annotated[int, Field(ge=1, le=MAX_LINKS)]
Name = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\p{C}]+$")]
Number = Annotated[float, Field(ge=-1e3, le=1e3)]
Triple = tuple[Number, Number, Number]
Fraction = Annotated[float, Field(ge=-1, le=1)]
Place = tuple[Fraction, Fraction, Fraction]
Direction = Annotated[
    Triple,
    BeforeValidator(_named_direction, json_schema_input_type=Triple | str),
    AfterValidator(_unit),
]


class JointSpec(Strict):
    type: Literal["revolute", "continuous", "prismatic", "fixed"] = "revolute"
    axis: Direction = (0.0, 1.0, 0.0)
    rest_deg: Number = 0.0
    range_deg: tuple[Number, Number] | None = None
    range_m: tuple[Number, Number] | None = None
    effort: Positive | None = None
    speed: Positive | None = None
    coupled: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.type == "prismatic") != (self.range_m is not None):
            raise ValueError("a prismatic joint, and no other, needs range_m")
        if self.range_deg and self.type != "revolute":
            raise ValueError("only a revolute joint has range_deg")
        for limits, rest in ((self.range_deg, self.rest_deg), (self.range_m, 0)):
            if limits and not (limits[0] <= rest <= limits[1] and limits[0] < limits[1]):
                raise ValueError(f"the range {list(limits)} must rise and hold the rest, {rest:g}")
        return self


class Row(Strict):
    count: Count
    to: Place


class Part(Strict):
    name: Name
    shape: Annotated[Literal["box", "cylinder", "capsule", "sphere", "mesh"], _OFFERED]
    file: SkipJsonSchema[Annotated[str, Field(pattern=r"^[^\p{C}]+$")] | None] = None
    scale: SkipJsonSchema[Positive] = 1.0
    size: tuple[Length, Length, Length] | None = None
    radius: Length | None = None
    length: Length | None = None
    parent: Name | None = None
    at: Place | None = None
    offset: Triple = (0.0, 0.0, 0.0)
    direction: Direction | None = None
    centered: bool = False
    joint: JointSpec = JointSpec(type="fixed")
    mirror: Literal["x", "y", "xy"] | None = None
    radial: Count = 1
    row: Row | None = None
    chain: Count = 1
    foot: bool = False
    mass: Mass | None = None
    density: Positive = 600.0
    payload: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    color: Annotated[str, AfterValidator(_known_color)] | None = None

    @model_validator(mode="after")
    def _dimensioned(self) -> Self:
        given = {name for name in ("size", "radius", "length", "file") if getattr(self, name)}
        if given != (needed := _DIMENSIONS[self.shape]):
            raise ValueError(f"a {self.shape} takes exactly {' and '.join(sorted(needed))}")
        if self.scale != 1 and not self.file:
            raise ValueError("only a mesh has a scale")
        if self.row and not self.at:
            raise ValueError("a row runs from `at` to `row.to`, so it needs `at`")
        return self


class RobotSpec(Strict):
    name: Name
    base: Literal["free", "fixed"] = "free"
    mass: Mass | None = None
    parts: Annotated[list[Part], Field(min_length=1, max_length=MAX_LINKS)]

    @model_validator(mode="after")
    def _is_tree(self) -> Self:
        root, *others = self.parts
        if root.parent or root.mirror or root.row or root.radial * root.chain > 1:
            raise ValueError(f"the first part, {root.name!r}, is the root: no parent, no repeats")
        if root.joint.type != "fixed":
            raise ValueError(f"the first part, {root.name!r}, is the root and has no joint")
        earlier = [root.name]
        for part in others:
            if part.name in earlier:
                raise ValueError(f"two parts are named {part.name!r}")
            if part.parent not in earlier:
                hint = suggest(part.parent or "", earlier)
                raise ValueError(f"the parent of {part.name!r} must be an earlier part. {hint}")
            earlier.append(part.name)
        return self


def parse_spec(source: str | bytes | dict[str, Any]) -> RobotSpec:
    """A spec from JSON text or a dictionary. The error lists every fault, by part."""
    try:
        data = source if isinstance(source, dict) else json.loads(source)
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON ({error.msg})"
        remedy = "Write plain JSON, with no comments, arithmetic or trailing commas."
        raise RobotError(f"line {error.lineno}", cause, remedy) from None
    except UnicodeDecodeError:
        raise RobotError("the spec", "it is not UTF-8 text", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise RobotError("the spec", f"it is not JSON ({error})", "Write plain JSON.") from None
    try:
        return RobotSpec.model_validate(data)
    except ValidationError as error:
        faults = [
            _where(data, fault["loc"]) + fault["msg"].removeprefix("Value error, ").rstrip(".")
            for fault in error.errors()[:12]
        ]
        raise RobotError("the spec", "; ".join(faults), "Correct those fields.") from None


def _where(data: Any, location: tuple[int | str, ...]) -> str:
    words = [str(step) for step in location]
    if len(location) > 1 and location[0] == "parts":
        part = data["parts"][location[1]]
        words[:2] = [f"part {part.get('name') if isinstance(part, dict) else location[1]!r}"]
    return " ".join(words) + ": " if words else ""
